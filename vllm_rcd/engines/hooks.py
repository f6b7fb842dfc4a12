"""Wrap the few methods of vLLM that see what a logits processor cannot.

    a request's body     vLLM drops `vllm_xargs` from a beam search, and turns a forced tool call
                         into an ordinary JSON grammar
    the front end        compiles a guard's rules, so that the engine's loop does not have to
    an engine's input    a front end that is not Python does not call `validate_params`
    start-up             each engine compares its workers' stores with its own, and the front end
                         compares the engines'

They do nothing for a request with no `rcd_*` parameter, or in an engine without the processor.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

from rcd_io.errors import InputError
from vllm_rcd.engines.config import has_general_plugin, has_plugin
from vllm_rcd.engines.inventory import Inventory, require_same, take_inventory
from vllm_rcd.params import given_params, packed_guard


def install() -> None:
    """Wrap the methods in this process. A second call does nothing."""
    from vllm.entrypoints.openai.chat_completion.protocol import ChatCompletionRequest
    from vllm.entrypoints.openai.completion.protocol import CompletionRequest
    from vllm.entrypoints.openai.responses.protocol import ResponsesRequest
    from vllm.v1.engine.async_llm import AsyncLLM
    from vllm.v1.engine.core import EngineCore
    from vllm.v1.engine.input_processor import InputProcessor
    from vllm.v1.executor import Executor

    if hasattr(EngineCore, "rcd_meet_front_end"):
        return
    EngineCore.rcd_meet_front_end = _meet_front_end
    for request in (ChatCompletionRequest, CompletionRequest):
        _run_before(request, "to_beam_search_params", _refuse_beam_search)
    for request in (ChatCompletionRequest, ResponsesRequest):
        _run_before(request, "to_sampling_params", _leave_forced_call_alone)
    _run_before(Executor, "initialize_from_config", _compare_workers)
    InputProcessor.process_inputs = _packing(InputProcessor.process_inputs)
    EngineCore.preprocess_add_request = _validating(EngineCore.preprocess_add_request)
    AsyncLLM.get_supported_tasks = _comparing_engines(AsyncLLM.get_supported_tasks)


def _run_before(owner: type, name: str, first: Callable[[Any], None]) -> None:
    method = getattr(owner, name)

    @wraps(method)
    def wrapper(self: Any, *args: Any, **kwargs: Any) -> Any:
        first(self)
        return method(self, *args, **kwargs)

    setattr(owner, name, wrapper)


def _bad_request(message: str) -> Exception:
    from vllm.exceptions import VLLMValidationError

    return VLLMValidationError(message)


# A request's body


def _refuse_beam_search(request: Any) -> None:
    if given := given_params(request.vllm_xargs):
        raise _bad_request(
            f"{min(given)[:64]} cannot be used with use_beam_search, as vLLM's beam search ignores "
            "logits processors. Leave out one of them"
        )


def _leave_forced_call_alone(request: Any) -> None:
    """A reply that has to be a tool call has no answer to guard."""
    choice = request.tool_choice
    is_forced = request.tools and getattr(choice, "mode", choice) not in (None, "auto", "none")
    if is_forced and "rcd_guard" in (request.vllm_xargs or {}):
        request.vllm_xargs = {k: v for k, v in request.vllm_xargs.items() if k != "rcd_guard"}


# An engine's input


def _packing(process: Callable[..., Any]) -> Callable[..., Any]:
    """vLLM has validated and copied the parameters by the time that this adds to them."""

    @wraps(process)
    def wrapper(processor: Any, *args: Any, **kwargs: Any) -> Any:
        request, config = process(processor, *args, **kwargs), processor.vllm_config
        params = request.sampling_params
        is_guarded = params and "rcd_guard" in given_params(params.extra_args)
        # V1 follows the text on the host. A resumable request's prompt is not yet whole.
        is_v2 = is_guarded and getattr(config, "use_v2_model_runner", True)
        if is_v2 and has_plugin(config) and not request.resumable:
            from vllm_rcd.engines.vllm_worker import pack_guard

            pack_guard(params, request.prompt_token_ids or (), config)
        return request

    return wrapper


def _validating(preprocess: Callable[..., Any]) -> Callable[..., Any]:
    """An error here ends only that request. In a worker, it would end the engine."""

    @wraps(preprocess)
    def wrapper(engine: Any, request: Any) -> Any:
        prepared = preprocess(engine, request)  # first, as it keeps vLLM's caches in step
        params, config = request.sampling_params, engine.vllm_config
        args = params.extra_args if params else None
        is_checked = getattr(engine, "rcd_front_end_validates", False) or packed_guard(args)
        if not is_checked and has_plugin(config) and given_params(args):
            from vllm_rcd.engines.validation import validate

            try:
                validate(params, config)
            except InputError as error:
                raise _bad_request(str(error)) from None
        return prepared

    return wrapper


# Start-up


def _compare_workers(executor: Any) -> None:
    if has_plugin(config := executor.vllm_config):
        own = take_inventory(config, "the engine")
        require_same(own, executor.collective_rpc(_worker_inventory))


def _worker_inventory(worker: Any) -> Inventory:
    return take_inventory(worker.vllm_config, f"rank {worker.rank}")


def _comparing_engines(get_tasks: Callable[..., Any]) -> Callable[..., Any]:
    """A server asks for its tasks before it starts to listen."""

    @wraps(get_tasks)
    async def wrapper(llm: Any) -> Any:
        if not getattr(llm, "rcd_compared", False):
            await _compare_engines(llm.vllm_config, llm.engine_core)
            llm.rcd_compared = True
        return await get_tasks(llm)

    return wrapper


async def _compare_engines(config: Any, client: Any) -> None:
    # Without the general plugin, an engine's process may lack these hooks. One engine needs none.
    is_hooked = has_general_plugin(config.additional_config)
    if not has_plugin(config) or not (is_hooked or config.parallel_config.data_parallel_size > 1):
        return
    try:
        engines = await client.call_utility_all_async("rcd_meet_front_end")
    except Exception as error:
        if "rcd_meet_front_end" not in str(error):
            raise
        raise InputError(
            "every node must run the RCD plugin, but a data-parallel engine does not. Install "
            "vllm-rcd on each node, start each with --logits-processor rcd, and keep rcd in "
            "VLLM_PLUGINS if that is set"
        ) from None
    require_same(take_inventory(config, "the front end"), engines)


def _meet_front_end(engine: Any) -> Inventory:
    engine.rcd_front_end_validates = True
    index = engine.vllm_config.parallel_config.data_parallel_index
    return take_inventory(engine.vllm_config, f"engine {index}")
