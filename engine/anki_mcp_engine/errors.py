class EngineError(Exception):
    """A failure whose text is meant for the caller."""


class InvalidParamsError(EngineError):
    pass


class MissingError(EngineError):
    """A request names something that the collection does not hold."""


class CollectionUnavailableError(EngineError):
    """The request was not started, because there is no collection to run it on."""


class UnsupportedError(EngineError):
    """This version of Anki lacks something that the request needs."""

    def __init__(self) -> None:
        super().__init__("unsupported action")


class CrashError(EngineError):
    """Stands for a panic in Anki's library."""

    def __init__(self, panic: BaseException) -> None:
        super().__init__(f"engine crashed: {panic}")
