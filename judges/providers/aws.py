"""Bedrock's runtime through boto3, with its failures put in our words. Every call sends text off the machine."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import boto3
import botocore.parsers
import botocore.session
from botocore import exceptions
from botocore.config import Config

from judgeboard.judges.deadline import check_deadline
from judgeboard.judges.errors import Cause, JudgeError
from judgeboard.judges.forks import PerProcess
from judgeboard.judges.providers.provider import CONNECT_SECONDS, REPLY_SECONDS
from judgeboard.judges.providers.refusals import ServerRefusal, complaint_in, not_a_reply

_SIGN_IN = "Sign in again with `aws sso login`, or set fresh AWS keys."
_NOT_AUTHORISED = re.compile(
    r"not authorized to perform:? ([\w-]+:\w+)(?: on resource: (arn:[\w:/.*-]*[\w*]))?"
)
_THROTTLING = ("ThrottlingException", "TooManyRequestsException", "ServiceQuotaExceededException")


class AwsRefusal(ServerRefusal):
    def __init__(self, error: exceptions.ClientError) -> None:
        said, metadata = error.response.get("Error", {}), error.response.get("ResponseMetadata", {})
        self.code = said.get("Code") or ""
        status = 429 if self.code in _THROTTLING else metadata.get("HTTPStatusCode", 400)
        super().__init__(
            status, complaint_in(str(said.get("Message") or "")), metadata.get("HTTPHeaders", {})
        )
        self.server = f"Bedrock ({self.code})" if self.code.isalpha() else "Bedrock"


class Runtime:
    def __init__(self, permission: str) -> None:
        """`permission` is what to allow when AWS denies access without saying why."""
        self._permission = permission
        # Made on the first call, because looking for credentials may query instance metadata.
        self._client = PerProcess(_new_client)

    def call(self, operation: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """Raises AwsRefusal for an error reply that is about this request, and JudgeError for the rest."""
        with self._in_our_words():
            send = getattr(self._client.get()[0], operation)
            check_deadline()  # Making the first client is slow, and nobody may be waiting any more.
            try:
                return dict(send(**arguments))
            except (AttributeError, TypeError, ValueError):  # botocore trusts a reply to have its shape.
                raise not_a_reply("Bedrock") from None

    def check_ready(self) -> None:
        """Only the region and credentials can be checked: the runtime has no call that is free."""
        try:
            with self._in_our_words():
                if credentials := self._client.get()[1].get_credentials():
                    credentials.get_frozen_credentials()
                elif not os.getenv("AWS_BEARER_TOKEN_BEDROCK"):
                    raise exceptions.NoCredentialsError
        except AwsRefusal as refusal:
            raise refusal.explained("AWS", clinical=False) from None

    @contextmanager
    def _in_our_words(self) -> Iterator[None]:
        try:
            yield
        except exceptions.ClientError as error:
            refusal = AwsRefusal(error)
            raise self._access_failure(refusal) or refusal from None
        except exceptions.NoRegionError:
            raise JudgeError(Cause.SETUP, "No AWS region is set. Set AWS_DEFAULT_REGION.") from None
        except exceptions.NoCredentialsError:
            self._client.forget()  # So that credentials added later are found.
            raise JudgeError(Cause.SETUP, "No AWS credentials were found. Run `aws configure`.") from None
        except exceptions.ReadTimeoutError:
            raise JudgeError(Cause.TIMEOUT, "Bedrock did not answer in time.") from None
        except (exceptions.ConnectionError, exceptions.HTTPClientError) as error:
            raise _connection_failure(error) from None
        except botocore.parsers.ResponseParserError:
            raise not_a_reply("Bedrock") from None
        except exceptions.BotoCoreError as error:
            message = f"The AWS settings or credentials cannot be used ({type(error).__name__}). {_SIGN_IN}"
            raise JudgeError(Cause.SETUP, message) from None

    def _access_failure(self, refusal: AwsRefusal) -> JudgeError | None:
        if "Expired" in refusal.code or refusal.code in (
            "UnrecognizedClientException",
            "InvalidSignatureException",
        ):
            self._client.forget()  # So that renewed credentials are read.
            return JudgeError(Cause.SETUP, f"The AWS credentials have expired or are not valid. {_SIGN_IN}")
        if refusal.code == "AccessDeniedException" or refusal.mentions("use case details"):
            return JudgeError(Cause.SETUP, f"Access denied. {self._why_denied(refusal)}")
        return None

    def _why_denied(self, refusal: AwsRefusal) -> str:
        named = _NOT_AUTHORISED.search(refusal.detail)
        needed = " on ".join(filter(None, named.groups())) if named else self._permission
        if refusal.mentions("payment"):
            return "The AWS account has no valid payment method. Add one under Billing."
        if refusal.mentions("marketplace"):
            return "This model needs an AWS Marketplace subscription. Have an administrator call it once."
        if refusal.mentions("use case details"):
            return "The model's maker wants a use case form. Submit it in the Bedrock console."
        if refusal.mentions("service control policy"):
            return f"Your organisation's service control policy bars {needed}. Ask its administrator."
        if refusal.mentions("vpc endpoint policy", "permissions boundary", "session policy"):
            return (
                f"An endpoint policy, permissions boundary or session policy bars {needed}. Allow it there."
            )
        if refusal.mentions("explicit deny"):
            return f"A policy explicitly denies {needed}. Have that statement removed: no Allow outranks it."
        if not named and refusal.mentions("api key", "bearer token"):
            return "The Bedrock API key has expired or is not valid. Renew or unset AWS_BEARER_TOKEN_BEDROCK."
        if not named and refusal.mentions("access to the model", "not available for", "legacy", "countries"):
            return "This account cannot use the model in this region. Check it in the Bedrock console."
        return f"Allow {needed}."


def _new_client() -> tuple[Any, boto3.Session]:
    for name in ("botocore.endpoint", "botocore.parsers", "botocore.hooks"):
        logging.getLogger(name).setLevel(logging.WARNING)  # Their debug logs hold the text.
    config = Config(
        retries={"mode": "standard", "total_max_attempts": 1},
        connect_timeout=CONNECT_SECONDS,
        read_timeout=REPLY_SECONDS,
        max_pool_connections=256,
        proxies={},
    )
    settings = botocore.session.get_session()
    # botocore reads the first two itself, but not the third.
    bundles = (
        settings.get_config_variable("ca_bundle"),
        os.getenv("REQUESTS_CA_BUNDLE"),
        os.getenv("SSL_CERT_FILE"),
    )
    authorities = next(filter(None, bundles), None)
    session = boto3.Session(botocore_session=settings)
    return session.client("bedrock-runtime", config=config, verify=authorities), session


def _connection_failure(error: Exception) -> JudgeError:
    if isinstance(error, exceptions.SSLError) and "EOF" not in str(error):
        return JudgeError(
            Cause.SETUP,
            "The certificate that Bedrock's address presents is not trusted. If a private authority signed it, "
            "set AWS_CA_BUNDLE or SSL_CERT_FILE to that authority's certificate.",
        )
    return JudgeError(Cause.UNREACHABLE, "Bedrock cannot be reached. Check the network.")
