"""The server's routes."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from ccc_core.rollout.lineup import Lineup
from ccc_stream.health import METRICS, health_routes
from ccc_stream.policy_reloader import PolicyReloader
from ccc_stream.scoring_pool import ScoringPool
from ccc_stream.serve.admission import Admission, Method, error_response, json_response
from ccc_stream.serve.check import Checker
from ccc_stream.serve.errors import ApiError, google_envelope
from ccc_stream.serve.moderations.errors import openai_envelope
from ccc_stream.serve.moderations.moderator import Moderator
from ccc_stream.serve.openapi import openapi
from ccc_stream.serve.perspective.analyzer import Analyzer
from ccc_stream.serve.perspective.batch import Batcher
from ccc_stream.serve.perspective.discovery import BATCH_PATH, VERSION, discovery
from ccc_stream.serve.settings import ServeSettings

_MODERATIONS = "/v1/moderations"
_STATIC = Path(__file__).with_name("static")
_SAFETY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def build_app(
    settings: ServeSettings,
    lineup: Callable[[], Lineup],
    pool: ScoringPool,
    admission: Admission,
    policies: PolicyReloader,
) -> web.Application:
    pipeline = settings.pipeline(lambda thread_id: lineup().scorer_for_thread(thread_id))
    checker = Checker(pipeline, policies, settings.reader(), lineup, pool, settings.serve_batch)
    moderator = Moderator(pipeline, policies, lineup, pool, settings.serve_batch)
    drop_unknown = settings.serve_drop_unknown_attributes
    analyzer = Analyzer(lineup, pool, pipeline.multilingual, drop_unknown=drop_unknown)
    perspective: dict[str, Method] = {
        f"/{VERSION}/comments:analyze": analyzer.analyze,
        f"/{VERSION}/comments:suggestscore": analyzer.suggestscore,
    }
    batcher = Batcher(perspective, admission, pool, settings.serve_batch)
    pages = _OpenPages(settings)

    app = web.Application(client_max_size=settings.serve_bytes, middlewares=[_errors_as_json])

    app.on_response_prepare.append(_add_safety_headers)
    for path, method in perspective.items():
        app.router.add_post(path, admission.handler(method))
    app.router.add_post(f"/{BATCH_PATH}", batcher.batch)
    app.router.add_post("/v1/check", admission.handler(checker.check))
    app.router.add_post(_MODERATIONS, admission.handler(moderator.moderations, openai_envelope))
    app.router.add_get("/", pages.index)
    app.router.add_get("/$discovery/rest", pages.discovery)
    app.router.add_get("/openapi.json", pages.openapi)
    app.add_routes(
        [*health_routes(pool.stuck, lambda: "stopping" if admission.draining else None), METRICS]
    )
    app.router.add_static("/static", _STATIC)
    return app


@dataclass(frozen=True)
class _OpenPages:
    """They score nothing and show no text, so they need no key."""

    settings: ServeSettings

    async def index(self, _: web.Request) -> web.FileResponse:
        return web.FileResponse(_STATIC / "index.html")

    async def discovery(self, request: web.Request) -> web.Response:
        if request.query.get("version", VERSION) != VERSION:
            raise ApiError(404, f"The only version is {VERSION}.")
        return json_response(discovery(self._root_url(request)))

    async def openapi(self, request: web.Request) -> web.Response:
        return json_response(openapi(self._root_url(request)))

    def _root_url(self, request: web.Request) -> str:
        try:
            return f"{str(self.settings.serve_url or request.url.origin()).rstrip('/')}/"
        except ValueError:
            raise ApiError(400, "The Host header is no host.") from None


@web.middleware
async def _errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except ApiError as error:
        return error_response(error)
    except web.HTTPMethodNotAllowed as error:
        allowed = ", ".join(sorted(error.allowed_methods))
        envelope = openai_envelope if request.path == _MODERATIONS else google_envelope
        response = error_response(ApiError(405, f"This path takes {allowed}."), envelope)
        response.headers["Allow"] = allowed
        return response
    except web.HTTPNotFound:
        paths = f"/{VERSION}/comments:analyze, {_MODERATIONS} and /v1/check"
        return error_response(ApiError(404, f"There is no such path. Posts go to {paths}."))


async def _add_safety_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_SAFETY_HEADERS)
