"""The command line. Exit status: 0 done, 1 a claim failed, 2 bad input, 130 Ctrl-C, 141 a closed pipe."""


def main(arguments: list[str] | None = None) -> None:
    # Nothing is imported before this, so that Ctrl-C gives no traceback however soon it comes.
    try:
        from avoidlang.cli.process import as_a_process

        with as_a_process(ends=arguments is None):
            from avoidlang.cli.app import run_command

            run_command(arguments)
    except KeyboardInterrupt:
        raise SystemExit(130) from None
