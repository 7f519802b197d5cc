"""Every way of saying no, as a status, a stable code and a sentence."""

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from judgeboard.judges.errors import describe_bug
from judgeboard.judges.gate.desk import AnswerFailed, CaseConflict, NoSuchCase
from judgeboard.storage.errors import InputError, JudgeboardError, StorageError

STATUSES = {
    "bad_json": 400,
    "unauthorized": 401,
    "not_found": 404,
    "wrong_method": 405,
    "slow_body": 408,
    "conflict": 409,
    "answer_failed": 409,
    "too_large": 413,
    "bad_input": 422,
    "key_reused": 422,
    "internal": 500,
    "overloaded": 503,
    "storage": 503,
}
_CODES: dict[type[JudgeboardError], str] = {
    NoSuchCase: "not_found",
    AnswerFailed: "answer_failed",
    CaseConflict: "conflict",
    InputError: "bad_input",
    StorageError: "storage",
}
_STORAGE_RETRY_SECONDS = 5


class Refusal(Exception):
    def __init__(self, code: str, message: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.status = STATUSES[code]
        self.headers = headers or {}

    def response(self) -> JSONResponse:
        # A half of an emoji, echoed from a field's name, cannot be encoded.
        message = str(self).encode(errors="replace").decode()
        return JSONResponse({"error": {"code": self.code, "message": message}}, self.status, self.headers)


def refusal_for(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, HTTPException):
        code = "wrong_method" if error.status_code == STATUSES["wrong_method"] else "not_found"
        return Refusal(code, f"{error.detail}. /openapi.json lists the routes.", dict(error.headers or {}))
    for kind, code in _CODES.items():
        if isinstance(error, kind):
            advice = " Use the result's record_id." * (kind is NoSuchCase)
            retry = {"Retry-After": str(_STORAGE_RETRY_SECONDS)} if kind is StorageError else None
            return Refusal(code, f"{error}{advice}", retry)
    return Refusal("internal", describe_bug(error))
