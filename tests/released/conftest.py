from tests.stand_in_verifier import stand_in_verifier  # noqa: F401
