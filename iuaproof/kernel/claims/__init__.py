"""What a certificate may assert. A claim is proved only by the facts that it asks for."""
