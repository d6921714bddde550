"""Changes to how numba drives LLVM, which make kernels both quicker to compile and quicker to run."""

import gc
from types import SimpleNamespace
from typing import Any

from llvmlite import ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.untyped_passes import IRProcessing

from avoidlang.engine.native.structs import FoldForms


def _hint_loops(module: Any, vectors: bool) -> None:
    """Keep loops rolled. Most go round once or twice, so unrolled and vector copies are only in the way."""
    hints = [module.add_metadata(["llvm.loop.unroll.disable"])]
    if not vectors:
        hints.append(module.add_metadata(["llvm.loop.isvectorized", ir.IntType(32)(1)]))
    for function in module.functions:
        places = {block: place for place, block in enumerate(function.blocks)}
        loops: dict[Any, Any] = {}
        for block, place in places.items():
            for target in block.terminator.operands:
                if isinstance(target, ir.Block) and places[target] <= place:
                    if target not in loops:
                        loops[target] = loop = ir.MDValue(module, [], name=str(len(module.metadata)))
                        loop.operands = (loop, *hints)
                    block.terminator.set_metadata("llvm.loop", loops[target])


def _tell_types_apart(module: Any) -> None:
    """As in C, storing a number of one type changes no number of another.

    So code that reads floats as integers must be a `kernel` of its own, which is never merged into another.
    """
    root, zero = module.add_metadata(["avoidlang"]), ir.IntType(64)(0)
    kinds = {name: module.add_metadata([name, root, zero]) for name in ("double", "i64", "i32")}
    tags = {name: module.add_metadata([kind, kind, zero]) for name, kind in kinds.items()}
    for access in _instructions(module, ir.LoadInstr | ir.StoreInstr):
        moved = access if isinstance(access, ir.LoadInstr) else access.operands[0]
        if tag := tags.get(str(moved.type)):
            access.set_metadata("tbaa", tag)


def _instructions(module: Any, kind: Any) -> list[Any]:
    blocks = (block for function in module.functions for block in function.blocks)
    return [
        instruction for block in blocks for instruction in block.instructions if isinstance(instruction, kind)
    ]


class _Library(JITCodeLibrary):  # type: ignore[misc]
    vectors = False
    ours = False  # a plug-in has not agreed to the rule of `_tell_types_apart`
    needs: tuple[Any, ...] = ()  # all that it calls, however indirectly, callers first

    def add_ir_module(self, module: Any) -> None:
        _hint_loops(module, self.vectors)
        if self.ours:
            _tell_types_apart(module)
        if module.name == "cfunc_wrapper":
            for call in _instructions(module, ir.CallInstr):
                call.attributes.discard("noinline")  # so that a call by address is one call, and not two
        super().add_ir_module(module)

    def add_linking_library(self, library: Any) -> None:
        """Linking is left to the whole, which then copies each part once instead of at every level."""
        through = library.needs if isinstance(library, _Part) else ()
        self.needs = tuple(dict.fromkeys((*self.needs, library, *through)))

    def _link_needs(self, module: Any) -> None:
        for library in self.needs:
            module.link_in(JITCodeLibrary._get_module_for_linking(library), preserve=True)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        """Without numba's earlier rounds, which are there to prune reference counts that kernels do not keep."""
        module = self._final_module
        own = {function.name for function in module.functions if not function.is_declaration}
        self._link_needs(module)
        # Private copies can be fitted to their callers, and cannot be mistaken for another kernel's.
        for function in module.functions:
            if not function.is_declaration and function.name not in own:
                function.linkage = "internal"
        builder = self._codegen._pass_builder()
        builder.getModulePassManager().run(module, builder)


class _Part(_Library):
    """For a kernel that is only linked into others: it is optimised and turned into machine code there, once."""

    def _get_module_for_linking(self) -> Any:
        """Asked only for a plain numba function that calls this, which expects it to be complete."""
        module = super()._get_module_for_linking().clone()
        self._link_needs(module)
        return module

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    @property
    def codegen(self) -> Any:
        # numba asks only in order to store the function's environment, which needs machine code.
        return SimpleNamespace(set_env=lambda *_: None)


class _CalledPart(_Part):
    """Never merged into its callers, each of which would otherwise have its own copy to optimise."""

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if (
                function.blocks
                and function.linkage != "internal"
                and "alwaysinline" not in function.attributes
            ):
                function.attributes.add("noinline")
        super().add_ir_module(module)


class _WidePart(_Part):
    vectors = True


def _pipeline(library: Any) -> Any:
    class Pipeline(Compiler):  # type: ignore[misc]
        def define_pipelines(self) -> Any:
            (passes,) = super().define_pipelines()
            passes.add_pass_after(FoldForms, IRProcessing)
            passes.finalize()
            return [passes]

        def compile_extra(self, function: Any) -> Any:
            self.state.library = library(self.state.targetctx.codegen(), function.__qualname__)
            self.state.library.ours = function.__module__.startswith("avoidlang.")
            self.state.library.enable_object_caching()
            # A sixth of the time would go on searching numba's own objects for garbage.
            collecting = gc.isenabled()
            gc.disable()
            try:
                return super().compile_extra(function)
            finally:
                if collecting:
                    gc.enable()

    return Pipeline


WHOLE, PART, CALLED_PART, WIDE_PART = map(_pipeline, (_Library, _Part, _CalledPart, _WidePart))
