"""Small helpers for these tests."""
from support import messages
from support.capture import Capture
from support.packets import ACK, SYN, Endpoint, tcp_frame, udp_frame

NAME = "api.anthropic.com"
CLIENT, SERVER = "10.20.1.11", "198.18.0.9"
HELLO = messages.client_hello(NAME)


def lookup_frame(name, client=CLIENT, server=SERVER):
    return udp_frame(Endpoint(client, 5000), Endpoint(server, 53), messages.dns_query(name))


def add_segments(capture, port, segments, syn=True, start=2**32 - 50, at=0.0):
    """A client's (offset, bytes) segments in the order given, with numbers that wrap around."""
    ends = Endpoint(CLIENT, port), Endpoint(SERVER, 443)
    if syn:
        capture.add(at, tcp_frame(*ends, start - 1, 0, SYN))
    for number, (offset, data) in enumerate(segments, 1):
        capture.add(at + number / 10000,
                    tcp_frame(*ends, start + offset, 1, ACK, data, ident=number))
    return capture


def split(data, cuts):
    edges = [0, *sorted(cuts), len(data)]
    return [(start, data[start:end]) for start, end in zip(edges, edges[1:])]


def rebuilt(capture, change):
    """Each frame replaced by the frames that `change` gives."""
    result = Capture(epoch=0)
    for time, frame in capture.packets():
        for changed in change(frame):
            result.add(time, changed)
    return result
