import hmac


class ApiKey:
    """The secret that requests must carry. A blank one means that none is required."""

    def __init__(self, secret: str) -> None:
        self._secret = secret
        self.required = bool(secret.strip())

    def matches(self, offered: object) -> bool:
        # A JSON string can hold lone surrogates, which strict UTF-8 refuses to encode.
        return isinstance(offered, str) and hmac.compare_digest(
            offered.encode(errors="surrogatepass"), self._secret.encode(errors="surrogatepass")
        )
