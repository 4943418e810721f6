"""Zeek's logs and Suricata's eve.json."""
import pytest

from support.clock import rfc3339
from support.decoding import check
from support.tool_records import NOW, eve, zeek, zeek_tsv

ENDS = {"client_ip": "10.20.1.11", "client_port": 41001, "server_ip": "203.0.113.15",
        "server_port": 443}
TLS = {"kind": "connection", "time": rfc3339(0.25), "host": None,
       "net": {"transport": "tcp", "protocol": "tls", "name": "api.example.com", **ENDS}}
LEASE = {"kind": "lease",
         "net": {"name": "dev-07", "client_ip": "10.20.1.11", "lease_seconds": 3600}}
DHCP = {"ts": NOW, "uids": ["Cx1"], "host_name": "DEV-07", "assigned_addr": "10.20.1.11",
        "lease_time": "3600.000000", "msg_types": ["REQUEST", "ACK"]}
HTTP = {"trans_depth": 1, "method": "POST", "host": "llm.example:8000", "uri": "/v1/chat?key=a"}

ZEEK = {
    "dns": ("dns", zeek(proto="udp", trans_id=1, query="API.example.com",
                        answers=["b.example", "203.0.113.15", "2001:db8::1"]),
            {"kind": "lookup", "net.name": "api.example.com", "net.transport": "udp",
             "net.answers": ["203.0.113.15", "2001:db8::1"]}),
    "unanswered": ("dns", zeek(query="a.example", answers=[]), {"net.answers": None}),
    "no question": ("dns", zeek(trans_id=1, query=None), "without a question"),
    "ssl": ("ssl", zeek(server_name="api.example.com", resumed="F"), TLS),
    "no server name": ("ssl", zeek(server_name=None, resumed="T"), {"net.name": None}),
    "quic": ("quic", zeek(client_initial_dcid="ab", server_name="a.example"),
             {"net.protocol": "quic", "net.transport": "udp"}),
    "http": ("http", zeek(**HTTP), {"net.name": "llm.example", "net.method": "POST"}),
    "an address is no name": ("http", zeek(**{**HTTP, "host": "10.0.0.9:80"}), {"net.name": None}),
    "CONNECT": ("http", zeek(**{**HTTP, "method": "CONNECT", "uri": "a.example:443"}),
                {"net.name": "a.example"}),
    "through a proxy": ("http", zeek(**{**HTTP, "uri": "http://u:p@a.example/x"}),
                        {"net.name": "a.example"}),
    "dhcp": ("dhcp", DHCP, LEASE),
    "no lease": ("dhcp", {**DHCP, "assigned_addr": None}, "grants no address"),
    "conn": ("conn", zeek(proto="tcp", conn_state="SF"), "other than"),
}


@pytest.mark.parametrize("case", ZEEK)
def test_zeek_as_json_and_as_tsv(agenttap, case):
    path, record, expected = ZEEK[case]
    check(agenttap, record, expected)
    check(agenttap, zeek_tsv(path, record), expected)


def test_joined_zeek_logs_each_have_their_header(agenttap):
    logs = zeek_tsv("ssl", zeek(server_name="\\x61.example")) + zeek_tsv("dhcp", DHCP)
    check(agenttap, logs, [{"net.name": "a.example", "record": 8}, {**LEASE, "record": 17}])


ANSWERED = {"kind": "lookup", "net.name": "a.example", "net.answers": ["203.0.113.15"],
            "net.client_ip": "10.20.1.11"}
ANSWER = {"rrname": "a.example", "rrtype": "A", "rdata": "203.0.113.15"}
ACK = {"type": "reply", "id": 9, "dhcp_type": "ack", "assigned_ip": "10.20.1.11",
       "lease_time": 3600}
SURICATA = {
    "tls": (eve("tls", {"sni": "api.example.com"}), TLS),
    "quic": (eve("quic", {"sni": "a.example", "ja4": "q13d"}, proto="UDP"),
             {"net.protocol": "quic", "net.ja4": "q13d"}),
    "quic reply": (eve("quic", {"version": "1"}), "without a server name"),
    "http": (eve("http", {"hostname": "a.example", "url": "/x", "http_method": "GET"}),
             {"net.protocol": "http", "net.name": "a.example"}),
    "dns 1, as it travels": (
        eve("dns", {"type": "answer", **ANSWER}, src_ip="10.0.0.53", src_port=53,
            dest_ip="10.20.1.11", dest_port=41001), ANSWERED),
    "dns 2": (eve("dns", {"type": "answer", "rrname": "a.example", "answers": [ANSWER],
                          "grouped": {"A": ["203.0.113.15"]}}), ANSWERED),
    "dns 3": (eve("dns", {"type": "response", "queries": [{"rrname": "a.example"}],
                          "answers": [ANSWER]}), ANSWERED),
    "lease": (eve("dhcp", {**ACK, "hostname": "dev-07"}), LEASE),
    "the name is in the request": (
        [eve("dhcp", {"type": "request", "id": 9, "dhcp_type": "request", "hostname": "dev-07"}),
         eve("dhcp", {"type": "request", "id": 8, "dhcp_type": "request", "hostname": "other"}),
         eve("dhcp", ACK)], LEASE),
    "offer": (eve("dhcp", {**ACK, "dhcp_type": "offer", "hostname": "a"}), "grants no address"),
    "alert": (eve("alert", {"signature": "x"}, tls={"sni": "a.example"}), "other than"),
}


@pytest.mark.parametrize("case", SURICATA)
def test_suricata(agenttap, case):
    check(agenttap, *SURICATA[case])
