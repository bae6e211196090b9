"""Anna's agent: single turns, and sessions that remember."""

from dataclasses import dataclass
from typing import Any, Unpack

from . import _sampling
from ._sampling import Completion, Prompt, SamplingOptions
from ._wire import Call, Json, present, record

#: The events whose `text` is a piece of the answer.
_PIECES = ("delta", "token", "message")


@dataclass(frozen=True)
class AgentRun:
    """A finished run: the answer, and every frame on the way to it, `error` events included."""

    id: str | None
    text: str
    frames: list[Json]


@dataclass(frozen=True)
class History:
    """A page of messages. Pass `next_cursor` to `Session.history` for the next one."""

    messages: list[Json]
    next_cursor: str | None


@dataclass(frozen=True)
class SessionInfo:
    id: str
    kind: str | None = None
    label: str | None = None
    expires_at: str | None = None
    expires_in: int | None = None


class Session:
    """A conversation with the agent. Keep `id` to resume it with `Agent.session`."""

    def __init__(self, call: Call, session_id: str) -> None:
        self._call = call
        self.id = session_id

    def run(
        self, content: str, *, system: str | None = None, run_id: str | None = None
    ) -> AgentRun:
        """Takes one turn. Choose `run_id` if another call may want to cancel it."""
        reply = self._ask("run", content=content, systemPrompt=system, run_id=run_id)
        frames = reply.get("frames") or []
        finals = [reply.get("final") or {}, *(f for f in frames[::-1] if f.get("event") == "final")]
        pieces = (frame.get("text") or "" for frame in frames if frame.get("event") in _PIECES)
        text = next((final["text"] for final in finals if final.get("text")), "") or "".join(pieces)
        return AgentRun(reply.get("run_id", run_id), text, frames)

    def cancel(self, run_id: str) -> None:
        self._ask("cancel", run_id=run_id)

    def history(self, *, limit: int | None = None, cursor: str | None = None) -> History:
        reply = self._ask("history", limit=limit, cursor=cursor)
        return History(reply.get("messages") or [], reply.get("next_cursor"))

    def refresh(self, *, ttl_seconds: int | None = None) -> SessionInfo:
        """Extends the session. One that an earlier process created needs this first."""
        return record(SessionInfo, self._ask("refresh", ttl_seconds=ttl_seconds), id=self.id)

    def delete(self) -> None:
        self._ask("delete")

    def _ask(self, action: str, **params: object) -> Any:
        return self._call(f"agent/session.{action}", present(app_session_uuid=self.id, **params))


class Agent:
    """Needs `llm.sample` and `llm.agent.auto`."""

    def __init__(self, call: Call) -> None:
        self._call = call

    def complete(self, prompt: Prompt, **options: Unpack[SamplingOptions]) -> Completion:
        """One turn, of which nothing is remembered."""
        return _sampling.completion(self._call("agent/complete", _sampling.params(prompt, options)))

    def create_session(
        self,
        *,
        label: str | None = None,
        system: str | None = None,
        ttl_seconds: int | None = None,
        fixed_client_id: str | None = None,
    ) -> Session:
        """Starts a session, in which Anna picks the agent unless `fixed_client_id` names one."""
        params = present(label=label, system_prompt=system, ttl_seconds=ttl_seconds)
        if fixed_client_id is None:
            params |= {"kind": "agent", "agent_submode": "auto"}
        else:
            params |= {"kind": "fixed", "fixed_client_id": fixed_client_id}
        return self.session(self._call("agent/session.create", params)["app_session_uuid"])

    def session(self, session_id: str) -> Session:
        """A session that already exists."""
        return Session(self._call, session_id)

    def list_sessions(
        self, *, include_expired: bool | None = None, limit: int | None = None
    ) -> list[SessionInfo]:
        params = present(include_expired=include_expired, limit=limit)
        sessions = self._call("agent/session.list", params).get("sessions") or []
        return [record(SessionInfo, each, id=each["app_session_uuid"]) for each in sessions]
