"""Records of proxies, servers and agents' telemetry, for stories."""
import json

from support.clock import EPOCH, rfc3339
from support.program import Json


def otlp(resource: Json, *entries: tuple[float, Json], epoch: float = EPOCH) -> Json:
    def attributes(values: Json) -> list[Json]:
        return [{"key": key, "value": {"boolValue": value} if isinstance(value, bool) else
                 {"stringValue": value if isinstance(value, str) else json.dumps(value)}}
                for key, value in values.items()]

    return {"resourceLogs": [{"resource": {"attributes": attributes(resource)}, "scopeLogs": [
        {"logRecords": [{"timeUnixNano": str(round((epoch + at) * 1000) * 10 ** 6),
                         "attributes": attributes(values)} for at, values in entries]}]}]}


def claude_says(at: float, event: str, session: str = "s1", epoch: float = EPOCH,
                **values: object) -> Json:
    return otlp({"service.name": "claude-code", "user.email": "ana@corp.example"},
                (at, {"session.id": session, "event.name": event, **values}), epoch=epoch)


def claude_ran(at: float, command: str, session: str = "s1", epoch: float = EPOCH) -> Json:
    return claude_says(at, "tool_result", session, epoch, tool_name="Bash", success="true",
                       tool_parameters={"full_command": command})


def zscaler(at: float, device: str, name: str, sent: int, action: str = "Allowed") -> Json:
    return {"sourcetype": "zscalernss-web", "event": {
        "time": rfc3339(at), "login": f"{device}@corp.example", "proto": "HTTPS", "action": action,
        "eurl": f"{name}/v1/messages?key=Zq8", "reqsize": str(sent), "respsize": "700",
        "cip": "192.168.1.20", "sip": "203.0.113.10", "devicehostname": device}}


def postgresql(at: float, client: tuple[str, int], statement: str, result: str = "") -> Json:
    message = {"": {"message": f"statement: {statement}"},
               "succeeded": {"message": f"duration: 1.5 ms  statement: {statement}"},
               "failed": {"message": "permission denied", "statement": statement}}[result]
    return {"timestamp": rfc3339(at), "remote_host": client[0], "remote_port": client[1],
            "error_severity": "ERROR" if result == "failed" else "LOG",
            "backend_type": "client backend", **message}


def cloudtrail(at: float, address: str, database: str, error: str | None = None) -> Json:
    return {"Records": [{"eventTime": rfc3339(at), "eventSource": "rds.amazonaws.com",
                         "eventName": "DeleteDBInstance", "sourceIPAddress": address,
                         "errorCode": error,
                         "requestParameters": {"dBInstanceIdentifier": database}}]}


def kubernetes(at: float, address: str, name: str, code: int = 200) -> Json:
    return {"kind": "Event", "auditID": f"{at}", "stage": "ResponseComplete", "verb": "delete",
            "user": {"username": "ana"}, "sourceIPs": [address], "responseStatus": {"code": code},
            "objectRef": {"resource": "namespaces", "name": name},
            "requestReceivedTimestamp": rfc3339(at)}
