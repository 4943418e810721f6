"""More dialects, as in dialects.py: endpoint products, macOS's tools and Windows' own auditing.
All of it is synthetic, written after the vendors' published records."""
import base64
import json
import shlex
from xml.sax.saxutils import escape

from support.clock import rfc3339
from support.dialects import Event
from support.program import Json


def _joined(process: Json) -> str:
    command: str = process["cmd_line"]
    return command if _is_windows(process) else " ".join(shlex.split(command))


def _double_quoted(process: Json) -> str:
    command: str = process["cmd_line"]
    if _is_windows(process):
        return command
    return " ".join(f'"{word}"' if " " in word else word for word in shlex.split(command))


def _is_windows(process: Json) -> bool:
    return "\\" in process["file"]["path"]


def _key(process: Json) -> str:
    return f"{process.get('created_time', 0)}{process.get('pid', 1):06}"


def _start(process: Json) -> str:
    return rfc3339(process["created_time"] / 1000, 0)


def crowdstrike(e: Event) -> list[str]:
    shapes: dict[str, tuple[str, Json]] = {
        "start": ("ProcessRollup2", {
            "TargetProcessId": _key(e.process), "ParentProcessId": _key(e.parent),
            "RawProcessId": e.pid, "ImageFileName": e.exe, "UserName": e.user,
            "CommandLine": e.exe and _joined(e.process), "ProcessEndTime": "",
            "ProcessStartTime": f"{e.milliseconds / 1000:.3f}"}),
        "exit": ("EndOfProcess", {"TargetProcessId": _key(e.process), "RawProcessId": e.pid}),
        "write": ("GenericFileWritten", {"TargetFileName": e.path}),
        "rename": ("FileRenameInfo", {"SourceFileName": e.old_path, "TargetFileName": e.path}),
        "lookup": ("DnsRequest", {"DomainName": e.query, "RequestType": 1}),
        "connect": ("NetworkConnectIP4", {
            "LocalAddressIP4": e.client.get("ip"), "LocalPort": e.client.get("port"),
            "RemoteAddressIP4": e.server.get("ip"), "RemotePort": e.server.get("port"),
            "Protocol": 6, "ConnectionDirection": 0})}
    sensor = {"aid": f"aid-{e.host}", "aip": "198.51.100.9", "cid": "c0ffee"}
    if e.kind not in shapes:  # only the list of hosts has their names
        return [json.dumps(sensor | {"ComputerName": e.host, "AgentVersion": "7.20.1",
                                     "Time": str(e.milliseconds / 1000)})]
    name, fields = shapes[e.kind]
    if e.kind != "start":
        fields |= {"ContextProcessId": _key(e.process),
                   "ContextTimeStamp": f"{e.milliseconds / 1000:.3f}"}
    fields |= sensor | {"event_simpleName": name, "timestamp": e.milliseconds + 400,
                        "event_platform": "Win" if _is_windows(e.process) else "Lin"}
    return [json.dumps({key: str(value) for key, value in fields.items()})]


def _initiator(process: Json, parent: Json) -> Json:
    fields = {"Id": process["pid"], "CreationTime": _start(process), "FileName": process["name"],
              "FolderPath": process["file"]["path"], "CommandLine": _double_quoted(process),
              "AccountName": process["user"]["name"], "ParentId": parent.get("pid", 0),
              "ParentFileName": parent.get("name")} if process else {"Id": 0}
    return {f"InitiatingProcess{key}": value for key, value in fields.items()}


def defender_row(e: Event) -> Json | None:
    if e.kind == "start":
        fields = _initiator(e.parent, {}) | {
            "ActionType": "ProcessCreated", "ProcessId": e.pid, "ProcessCreationTime": e.time,
            "FileName": e.name, "FolderPath": e.exe, "AccountName": e.user,
            "ProcessCommandLine": _double_quoted(e.process)}
    else:
        shapes: dict[str, Json] = {
            "write": {"ActionType": "FileModified", "FolderPath": e.path},
            "rename": {"ActionType": "FileRenamed", "FolderPath": e.path},
            "lookup": {"ActionType": "DnsQueryResponse",
                       "AdditionalFields": json.dumps({"DnsQueryString": e.query})},
            "connect": {"ActionType": "ConnectionSuccess", "Protocol": "TcpV4", "RemoteUrl": "",
                        "LocalIP": e.client.get("ip"), "LocalPort": e.client.get("port"),
                        "RemoteIP": e.server.get("ip"), "RemotePort": e.server.get("port")}}
        if e.kind not in shapes:
            return None
        fields = _initiator(e.process, e.parent) | shapes[e.kind]
    return {"Timestamp": e.time, "DeviceId": f"mde-{e.host}", "DeviceName": e.host,
            "ReportId": e.serial, **fields}


def defender(e: Event) -> list[str]:
    row = defender_row(e)
    return [json.dumps({"time": e.time, "operationName": "Publish", "properties": row,
                        "category": "AdvancedHunting-DeviceEvents"})] if row else []


def _funnel_process(prefix: str, process: Json) -> Json:
    fields = {"pid": process["pid"], "uid": _key(process), "name": process["name"],
              "image.path": process["file"]["path"], "cmdline": _double_quoted(process),
              "startTime": process["created_time"],
              "user": process["user"]["name"]} if process else {}
    return {f"{prefix}.{key}": value for key, value in fields.items()}


def sentinelone(e: Event) -> list[str]:
    shapes: dict[str, tuple[str, Json]] = {
        "start": ("Process Creation", {}), "exit": ("Process Exit", {}),
        "write": ("File Modification", {"tgt.file.path": e.path}),
        "rename": ("File Rename", {"tgt.file.path": e.path, "tgt.file.oldPath": e.old_path}),
        "lookup": ("DNS Resolved", {"event.dns.request": e.query}),
        "connect": ("IP Connect", {
            "meta.event.name": "TCPV4", "event.network.direction": "OUTGOING",
            "src.ip.address": e.client.get("ip"), "src.port.number": e.client.get("port"),
            "dst.ip.address": e.server.get("ip"), "dst.port.number": e.server.get("port")})}
    if e.kind not in shapes:
        return []
    name, fields = shapes[e.kind]
    own, above = (("tgt.process", "src.process") if e.kind == "start"
                  else ("src.process", "src.process.parent"))
    return [json.dumps({"event.type": name, "event.time": e.milliseconds, "i.scheme": "edr",
                        "timestamp": e.time[11:23], "endpoint.name": e.host,
                        "agent.uuid": f"s1-{e.host}", **fields,
                        **_funnel_process(own, e.process), **_funnel_process(above, e.parent)})]


def eslogger(e: Event) -> list[str]:
    if not e.exe:
        return []
    process = {"audit_token": {"pid": e.pid, "ruid": 501, "euid": 501, "auid": 501},
               "ppid": e.ppid, "original_ppid": e.ppid, "start_time": _start(e.process),
               "executable": {"path": e.exe, "path_truncated": False}}
    folder, _, name = (e.path or "").rpartition("/")
    shapes: dict[str, Json] = {
        "start": {"exec": {"target": process, "args": shlex.split(e.command),
                           "cwd": {"path": e.cwd}, "env": ["WORD=plum-orchard"]}},
        "exit": {"exit": {"stat": 0}},
        "write": {"close": {"modified": True, "target": {"path": e.path}}},
        "rename": {"rename": {"source": {"path": e.old_path}, "destination_type": 1, "destination":
                              {"new_path": {"dir": {"path": folder}, "filename": name}}}}}
    if e.kind not in shapes:
        return []
    record = {"schema_version": 1, "time": e.time, "process": process, "event": shapes[e.kind]}
    return [json.dumps(record).replace("/", "\\/")]


def santa(e: Event) -> list[str]:
    who = f"pid={e.pid}|pidversion={e.serial}|ppid={e.ppid}|uid=501|user={e.user}"
    program = f"{who}|process={e.name}|processpath={e.exe}"
    arguments = _joined(e.process).replace("|", "<pipe>") if e.exe else ""
    text = {
        "start": f"EXEC|decision=ALLOW|reason=UNKNOWN|{who}|mode=M|path={e.exe}|args={arguments}",
        "exit": f"EXIT|{who}", "write": f"WRITE|path={e.path}|{program}",
        "rename": f"RENAME|path={e.old_path}|newpath={e.path}|{program}"}.get(e.kind or "")
    return [f"[{e.time[:23]}Z] I santad: action={text}"] if text else []


def santa_json(e: Event) -> list[str]:
    process = {"id": {"pid": e.pid}, "original_parent_pid": e.ppid,
               "real_user": {"uid": 501, "name": e.user}, "executable": {"path": e.exe}}
    words = [base64.b64encode(word.encode()).decode() for word in shlex.split(e.command)]
    shapes: dict[str, Json] = {
        "start": {"execution": {"target": process, "args": words, "decision": "DECISION_ALLOW",
                                "working_directory": {"path": e.cwd}}},
        "exit": {"exit": {"instigator": process, "exited": {"exit_status": 0}}},
        "write": {"close": {"instigator": process, "target": {"path": e.path}, "modified": True}},
        "rename": {"rename": {"instigator": process, "source": {"path": e.old_path},
                              "target": e.path}}}
    return [json.dumps({"event_time": e.time, "processed_time": e.time, **shapes[e.kind]})
            ] if e.kind in shapes else []


def laurel(e: Event) -> list[str]:
    words = [word.replace("%", "%25") for word in shlex.split(e.command)]
    shapes: dict[str, tuple[int, Json]] = {
        "start": (59, {"EXECVE": {"argc": len(words), "ARGV": words}}),
        "write": (257, {"PATH": [{"item": 0, "name": e.path, "mode": "0o100644",
                                  "nametype": "NORMAL"}]}),
        "rename": (82, {"PATH": [{"item": 2, "name": e.old_path, "nametype": "DELETE"},
                                 {"item": 3, "name": e.path, "nametype": "CREATE"}]}),
        "connect": (42, {"SOCKADDR": [{"SADDR": {"saddr_fam": "inet", "addr": e.server.get("ip"),
                                                 "port": e.server.get("port")}}]})}
    if e.kind not in shapes:
        return []
    call, records = shapes[e.kind]
    return [json.dumps({
        "ID": f"{e.milliseconds / 1000:.3f}:{e.serial}", "NODE": e.host, "CWD": {"cwd": e.cwd},
        "SYSCALL": {"arch": "0xc000003e", "syscall": call, "success": "yes", "exit": 0,
                    "ppid": e.ppid, "pid": e.pid, "uid": 1000, "comm": e.name[:15], "exe": e.exe,
                    "ARGV": ["0xffffff9c", "0x7f00", "0x241", "0x0"], "UID": e.user}, **records})]


def _audited_process(e: Event) -> tuple[int, Json] | None:
    subject = {"SubjectUserSid": "S-1-5-21-7-1001", "SubjectUserName": e.user,
               "SubjectDomainName": "CORP", "SubjectLogonId": "0x3e7"}
    if e.kind == "exit":
        return 4689, subject | {"Status": "0x0", "ProcessId": hex(e.pid), "ProcessName": e.exe}
    if e.kind != "start":
        return None
    return 4688, subject | {
        "NewProcessId": hex(e.pid), "NewProcessName": e.exe, "TokenElevationType": "%%1938",
        "ProcessId": hex(e.ppid), "CommandLine": e.command, "TargetUserSid": "S-1-0-0",
        "TargetUserName": "-", "TargetDomainName": "-", "TargetLogonId": "0x0",
        "ParentProcessName": e.parent.get("file", {}).get("path", "-")}


SECURITY = "Microsoft-Windows-Security-Auditing"


def security_xml(e: Event) -> list[str]:
    if not (event := _audited_process(e)):
        return []
    data = "".join(f"<Data Name='{key}'>{escape(value)}</Data>" for key, value in event[1].items())
    return [f"<Event xmlns='http://schemas.microsoft.com/win/2004/08/events/event'><System>"
            f"<Provider Name='{SECURITY}'/><EventID>{event[0]}</EventID><TimeCreated SystemTime="
            f"'{e.time}'/><Execution ProcessID='4'/><Computer>{e.host}</Computer></System>"
            f"<EventData>{data}</EventData></Event>"]


def security_evtx_dump(e: Event) -> list[str]:
    if not (event := _audited_process(e)):
        return []
    return [json.dumps({"Event": {"EventData": event[1], "System": {
        "Provider": {"#attributes": {"Name": SECURITY}}, "EventID": event[0], "Computer": e.host,
        "TimeCreated": {"#attributes": {"SystemTime": e.time}}}}})]


def security_winlogbeat(e: Event) -> list[str]:
    if not (event := _audited_process(e)):
        return []
    return [json.dumps({"@timestamp": e.time, "ecs": {"version": "8.0.0"}, "winlog": {
        "provider_name": SECURITY, "event_id": str(event[0]), "computer_name": e.host,
        "event_data": event[1]}})]


def security_powershell(e: Event) -> list[str]:
    """Get-WinEvent | ConvertTo-Json, which gives ids in decimal and values without names."""
    if not (event := _audited_process(e)):
        return []
    values = [int(value, 16) if value.startswith("0x") else value for value in event[1].values()]
    return [json.dumps({"Id": event[0], "ProviderName": SECURITY, "MachineName": e.host,
                        "ProcessId": 4, "TimeCreated": f"/Date({e.milliseconds})/",
                        "Properties": [{"Value": value} for value in values]}, indent=4)]


def security_wazuh(e: Event) -> list[str]:
    if not (event := _audited_process(e)):
        return []
    data = {key[0].lower() + key[1:]: json.dumps(escape(value))[1:-1]
            for key, value in event[1].items() if value != "-"}
    win = {"eventdata": data, "system": {"providerName": SECURITY, "eventID": str(event[0]),
                                         "systemTime": e.time, "computer": e.host}}
    return [json.dumps({"agent": {"name": e.host}, "full_log": json.dumps({"win": win}),
                        "data": {"win": win}, "location": "EventChannel"})]


def security_splunk(e: Event) -> list[str]:
    """The text that Splunk's forwarder renders without renderXml, in a search's JSON."""
    if not (event := _audited_process(e)):
        return []
    data = event[1]
    details = {"New Process ID": "NewProcessId", "New Process Name": "NewProcessName",
               "Creator Process ID": "ProcessId", "Creator Process Name": "ParentProcessName",
               "Process Command Line": "CommandLine"} if event[0] == 4688 else {
                   "Process ID": "ProcessId", "Process Name": "ProcessName"}
    raw = (f"10/05/2026 11:00:00 AM\nLogName=Security\nEventCode={event[0]}\nComputerName={e.host}"
           "\nSourceName=Microsoft Windows security auditing.\nMessage=A process.\r\n\r\n"
           f"Creator Subject:\r\n\tAccount Name:\t\t{e.user}\r\n\tAccount Domain:\t\tCORP\r\n\r\n"
           "Process Information:\r\n"
           + "".join(f"\t{label}:\t{data[key]}\r\n" for label, key in details.items()))
    return [json.dumps({"result": {"_raw": raw, "_time": e.time, "host": e.host}})]
