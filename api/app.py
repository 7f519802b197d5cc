"""The ASGI application: the routes, behind the token, with every error in one form."""

import logging
from functools import cache

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from judgeboard.api import openapi
from judgeboard.api.refusals import Refusal, refusal_for
from judgeboard.api.routes import OPERATIONS, Operation
from judgeboard.api.service import Service
from judgeboard.api.tokens import Token

_CALLER_WENT = 499
_log = logging.getLogger("judgeboard.api")


def build_app(service: Service, token: Token) -> Starlette:
    document = cache(openapi.document)

    async def refuse(request: Request, error: Exception) -> Response:
        refusal = refusal_for(error)
        service.metrics.refusals.labels(refusal.code).inc()
        if refusal.code in ("internal", "storage"):
            _log.error("%s", refusal)
        return refusal.response()

    def route(operation: Operation) -> Route:
        async def endpoint(request: Request) -> Response:
            try:
                request.state.has_token = token.admits(request.headers.get("authorization", ""))
                if operation.needs_token and not request.state.has_token:
                    advice = "Send the gate's token as `Authorization: Bearer TOKEN`."
                    raise Refusal("unauthorized", advice, {"WWW-Authenticate": "Bearer"})
                return await operation.handle(service, request)
            except ClientDisconnect:
                service.metrics.abandoned.inc()
                return Response(status_code=_CALLER_WENT)
            except Exception as error:  # A traceback in the log could quote a customer.
                return await refuse(request, error)

        return Route(operation.path, endpoint, methods=[operation.method])

    routes = [*map(route, OPERATIONS), Route("/openapi.json", lambda request: JSONResponse(document()))]
    app = Starlette(
        routes=routes,
        exception_handlers={HTTPException: refuse},
        lifespan=lambda _: service.workers.running(),
    )
    app.router.redirect_slashes = False  # Behind a proxy, the redirect would point at the wrong host.
    return app
