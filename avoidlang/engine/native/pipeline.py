"""numba's own compiler pipeline, with two more passes over a function's intermediate representation."""

import gc
from functools import cache
from typing import Any

from numba.core import ir, ir_utils, types
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.untyped_passes import IRProcessing
from numba.extending import intrinsic

from avoidlang.engine.native.structs import FORM, StructType


@cache
def pipeline(*attributes: str) -> type:
    """For numba's `pipeline_class`. The functions that it compiles get these LLVM attributes."""

    def set_attributes(_: Any) -> Any:
        def build(context: Any, builder: Any, *_: Any) -> Any:
            for attribute in attributes:
                builder.function.attributes.add(attribute)
            return context.get_dummy_value()

        return types.none(), build

    prologue = intrinsic(set_attributes)

    class Pipeline(CompilerBase):  # type: ignore[misc]
        def define_pipelines(self) -> list[Any]:
            self.state.prologue = prologue
            passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
            passes.add_pass_after(FoldForms, IRProcessing)
            passes.add_pass_after(CallPrologue, FoldForms)
            passes.finalize()
            return [passes]

        def compile_extra(self, function: Any) -> Any:
            # A sixth of the time would go on searching numba's own objects for garbage.
            collecting = gc.isenabled()
            gc.disable()
            try:
                return super().compile_extra(function)
            finally:
                if collecting:
                    gc.enable()

    return Pipeline


@register_pass(mutates_CFG=False, analysis_only=False)
class CallPrologue(FunctionPass):  # type: ignore[misc]
    """Add a call to the pipeline's `prologue` to the function's first block."""

    _name = "avoidlang_call_prologue"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        block = state.func_ir.blocks[min(state.func_ir.blocks)]
        at = block.loc
        function, result = block.scope.make_temp(at), block.scope.make_temp(at)
        block.insert_before_terminator(ir.Assign(ir.Global("prologue", state.prologue, at), function, at))
        block.insert_before_terminator(ir.Assign(ir.Expr.call(function, (), (), at), result, at))
        state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)
        return True


@register_pass(mutates_CFG=False, analysis_only=False)
class FoldForms(FunctionPass):  # type: ignore[misc]
    """Replace each `argument.form.name` by its value. numba's next passes then prune the dead branches."""

    _name = "avoidlang_fold_forms"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        forms: dict[str, object] = {}
        for block in state.func_ir.blocks.values():
            for statement in block.find_insts(ir.Assign):
                read = statement.value
                if not (isinstance(read, ir.Expr) and read.op == "getattr"):
                    continue
                if read.value.name in forms:
                    statement.value = ir.Const(getattr(forms[read.value.name], read.attr), read.loc)
                elif read.attr == FORM:
                    holder = ir_utils.guard(ir_utils.get_definition, state.func_ir, read.value)
                    if isinstance(holder, ir.Arg) and isinstance(
                        kind := state.args[holder.index], StructType
                    ):
                        forms[statement.target.name], statement.value = kind.form, ir.Const(None, read.loc)
        state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)
        return bool(forms)
