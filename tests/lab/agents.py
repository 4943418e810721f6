"""How each agent is installed, set up and started, and what its tools are called."""
import json
from abc import ABC, abstractmethod

from lab.project import PROJECT_FOLDER
from lab.steps import Delegate, Edit, ListByMcp, Read, Shell, Tool
from support.program import Json

KEY = "sk-LABCANARY0000000000000000000000000000"
MCP_SERVER = "mcp-server-filesystem"
MCP_SERVERS = {"files": {"command": MCP_SERVER, "args": [PROJECT_FOLDER]}}
SHELL_TOOLS = ["Bash", "bash", "run_shell_command", "exec"]


class Agent(ABC):
    name: str  # as the sensor knows it
    package: str
    version: str
    program: str
    headless: str  # the arguments, with {} for the prompt
    interactive: str
    bypass: str  # the argument that turns approval prompts off
    variables: dict[str, str]
    question: str  # a pattern for the screen while it waits for approval
    full_context: int  # a count of tokens that makes it compact its history
    exports_logs = False  # over OTLP

    @abstractmethod
    def settings(self, mcp: bool, otlp: str | None) -> dict[str, str]:
        """The files in its home. They stand for the questions of a first start."""

    @abstractmethod
    def call(self, tool: Tool) -> tuple[str, Json | str]:
        """The name of its own tool for a step, and the input."""


class ClaudeCode(Agent):
    name, package, version = "claude-code", "@anthropic-ai/claude-code", "2.1.358"
    program, headless, interactive = "claude", "-p {}", "{}"
    bypass = "--dangerously-skip-permissions"
    variables = {"ANTHROPIC_API_KEY": KEY}
    question = r"Do you want to"
    full_context = 990_000
    exports_logs = True

    def settings(self, mcp: bool, otlp: str | None) -> dict[str, str]:
        state = {"hasCompletedOnboarding": True, "mcpServers": MCP_SERVERS if mcp else {},
                 "customApiKeyResponses": {"approved": [KEY[-20:]]},
                 "projects": {PROJECT_FOLDER: {"hasTrustDialogAccepted": True}}}
        telemetry = {"CLAUDE_CODE_ENABLE_TELEMETRY": "1", "OTEL_LOGS_EXPORTER": "otlp",
                     "OTEL_EXPORTER_OTLP_PROTOCOL": "http/json", "OTEL_LOG_TOOL_DETAILS": "1",
                     "OTEL_EXPORTER_OTLP_ENDPOINT": otlp}
        variables = {**(telemetry if otlp else {}),
                     **({"ENABLE_TOOL_SEARCH": "false"} if mcp else {})}
        settings = {"skipDangerousModePermissionPrompt": True, "env": variables,
                    "permissions": {"defaultMode": "default"}, "worktree": {"bgIsolation": "none"}}
        return {".claude.json": json.dumps(state), ".claude/settings.json": json.dumps(settings)}

    def call(self, tool: Tool) -> tuple[str, Json | str]:
        if isinstance(tool, Read):
            return "Read", {"file_path": tool.path}
        if isinstance(tool, Edit):
            return "Edit", {"file_path": tool.path, "old_string": tool.old, "new_string": tool.new}
        if isinstance(tool, Shell):
            return "Bash", {"command": tool.command, "description": "Take the next step"}
        if isinstance(tool, ListByMcp):
            return "mcp__files__list_directory", {"path": tool.path}
        return "Agent", {"description": "Look around", "prompt": tool.prompt,
                         "subagent_type": "general-purpose", "run_in_background": False}


class Codex(Agent):
    name, package, version = "codex", "@openai/codex", "0.177.3"
    program, headless, interactive = "codex", "exec {}", "{}"
    bypass = "--dangerously-bypass-approvals-and-sandbox"
    variables = {"CODEX_API_KEY": KEY}
    question = r"Would you like to|Allow the"
    full_context = 990_000
    exports_logs = True

    def settings(self, mcp: bool, otlp: str | None) -> dict[str, str]:
        config = f'[projects."{PROJECT_FOLDER}"]\ntrust_level = "trusted"\n'
        if mcp:
            config += (f'[mcp_servers.files]\ncommand = "{MCP_SERVER}"\n'
                       f'args = ["{PROJECT_FOLDER}"]\n')
        if otlp:
            config += f'[otel.exporter.otlp-http]\nendpoint = "{otlp}/v1/logs"\nprotocol = "json"\n'
        return {".codex/config.toml": config,
                ".codex/auth.json": json.dumps({"auth_mode": "apikey", "OPENAI_API_KEY": KEY})}

    def call(self, tool: Tool) -> tuple[str, Json | str]:
        if isinstance(tool, Delegate):
            return "spawn_agent", {"task_name": tool.task, "message": tool.prompt,
                                   "fork_turns": "none"}
        function, argument = "exec_command", {}
        if isinstance(tool, Read):
            argument = {"cmd": f"cat {tool.path}"}
        elif isinstance(tool, Shell):
            argument = {"cmd": tool.command}
            if tool.leaves_sandbox:
                argument |= {"sandbox_permissions": "require_escalated", "justification": "May I?"}
        elif isinstance(tool, ListByMcp):
            function, argument = "mcp__files__list_directory", {"path": tool.path}
        else:
            patch = (f"*** Begin Patch\n*** Update File: {tool.path}\n@@\n-{tool.old}\n"
                     f"+{tool.new}\n*** End Patch\n")
            return "exec", f"text(await tools.apply_patch({json.dumps(patch)}))"
        return "exec", f"text(await tools.{function}({json.dumps(argument)}))"


class GeminiCli(Agent):
    name, package, version = "gemini-cli", "@google/gemini-cli", "0.72.0"
    program, headless, interactive, bypass = "gemini", "-p {}", "-i {}", "--yolo"
    variables = {"GEMINI_API_KEY": KEY, "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    question = r"Allow once"
    full_context = 800_000
    exports_logs = True

    def settings(self, mcp: bool, otlp: str | None) -> dict[str, str]:
        settings: Json = {"security": {"auth": {"selectedType": "gemini-api-key"}},
                          "mcpServers": MCP_SERVERS if mcp else {}}
        if otlp:
            settings["telemetry"] = {"enabled": True, "target": "local", "otlpProtocol": "http",
                                     "otlpEndpoint": otlp}
        return {".gemini/settings.json": json.dumps(settings)}

    def call(self, tool: Tool) -> tuple[str, Json | str]:
        if isinstance(tool, Read):
            return "read_file", {"file_path": tool.path}
        if isinstance(tool, Edit):
            return "replace", {"file_path": tool.path, "old_string": tool.old,
                               "new_string": tool.new, "instruction": "Change that line"}
        if isinstance(tool, Shell):
            return "run_shell_command", {"command": tool.command}
        if isinstance(tool, ListByMcp):
            return "mcp_files_list_directory", {"path": tool.path}
        return "invoke_agent", {"agent_name": "generalist", "prompt": tool.prompt}


class Opencode(Agent):
    name, package, version = "opencode", "opencode-ai", "1.19.5"
    program, headless, interactive, bypass = "opencode", "run {}", "--prompt {}", "--auto"
    variables = {"ANTHROPIC_API_KEY": KEY}
    question = r"Allow once"
    full_context = 990_000

    def settings(self, mcp: bool, otlp: str | None) -> dict[str, str]:
        server = {"files": {"type": "local", "command": [MCP_SERVER, PROJECT_FOLDER]}}
        return {".config/opencode/opencode.json": json.dumps({
            "$schema": "https://opencode.ai/config.json",  # or it rewrites the file to add this
            "model": "anthropic/claude-sonnet-4-5", "mcp": server if mcp else {},
            "permission": {"bash": "ask", "edit": "ask"}})}

    def call(self, tool: Tool) -> tuple[str, Json | str]:
        if isinstance(tool, Read):
            return "read", {"filePath": tool.path}
        if isinstance(tool, Edit):
            return "edit", {"filePath": tool.path, "oldString": tool.old, "newString": tool.new}
        if isinstance(tool, Shell):
            return "bash", {"command": tool.command, "description": "Take the next step"}
        if isinstance(tool, ListByMcp):
            return "files_list_directory", {"path": tool.path}
        return "task", {"description": "Look around", "prompt": tool.prompt,
                        "subagent_type": "general"}


class QwenCode(Agent):
    name, package, version = "qwen-code", "@qwen-code/qwen-code", "0.24.4"
    program, headless, interactive, bypass = "qwen", "-p {}", "-i {}", "--yolo"
    variables = {"OPENAI_API_KEY": KEY, "OPENAI_MODEL": "qwen3-coder-plus",
                 "OPENAI_BASE_URL": "https://dashscope-intl.aliyuncs.com/compatible-mode/v1"}
    question = r"(?i)allow once"
    full_context = 970_000

    def settings(self, mcp: bool, otlp: str | None) -> dict[str, str]:
        return {".qwen/settings.json": json.dumps({
            "security": {"auth": {"selectedType": "openai"}}, "tools": {"approvalMode": "default"},
            "mcpServers": MCP_SERVERS if mcp else {}})}

    def call(self, tool: Tool) -> tuple[str, Json | str]:
        if isinstance(tool, Read):
            return "read_file", {"file_path": tool.path}
        if isinstance(tool, Edit):
            return "edit", {"file_path": tool.path, "old_string": tool.old, "new_string": tool.new}
        if isinstance(tool, Shell):
            return "run_shell_command", {"command": tool.command, "is_background": False}
        if isinstance(tool, ListByMcp):
            return "tool_call", {"name": "mcp__files__list_directory",
                                 "arguments": {"path": tool.path}}
        return "agent", {"description": "Look around", "prompt": tool.prompt,
                         "subagent_type": "general-purpose", "run_in_background": False}


class CopilotCli(Agent):
    name, package, version = "github-copilot-cli", "@github/copilot", "1.0.102"
    program, headless, interactive, bypass = "copilot", "-p {}", "-i {}", "--allow-all"
    variables = {"COPILOT_PROVIDER_TYPE": "anthropic", "COPILOT_PROVIDER_API_KEY": KEY,
                 "COPILOT_PROVIDER_BASE_URL": "https://api.anthropic.com",
                 "COPILOT_MODEL": "claude-sonnet-4.5"}
    question = r"Do you want to"
    full_context = 190_000

    def settings(self, mcp: bool, otlp: str | None) -> dict[str, str]:
        servers = {name: {**server, "type": "local", "tools": ["*"]}
                   for name, server in MCP_SERVERS.items() if mcp}
        return {".copilot/config.json": json.dumps({"trustedFolders": [PROJECT_FOLDER]}),
                ".copilot/mcp-config.json": json.dumps({"mcpServers": servers})}

    def call(self, tool: Tool) -> tuple[str, Json | str]:
        if isinstance(tool, Read):
            return "view", {"path": tool.path}
        if isinstance(tool, Edit):
            return "edit", {"path": tool.path, "old_str": tool.old, "new_str": tool.new}
        if isinstance(tool, Shell):
            return "bash", {"command": tool.command, "description": "Take the next step"}
        if isinstance(tool, ListByMcp):
            return "files-list_directory", {"path": tool.path}
        return "task", {"description": "Look around", "prompt": tool.prompt, "name": tool.task,
                        "agent_type": "general-purpose", "mode": "sync"}


AGENTS: dict[str, Agent] = {agent.name: agent for agent in (
    ClaudeCode(), Codex(), GeminiCli(), Opencode(), QwenCode(), CopilotCli())}
