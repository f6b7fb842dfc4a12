from tests.endpoints.conftest import no_real_account, server

__all__ = ["no_real_account", "server"]
