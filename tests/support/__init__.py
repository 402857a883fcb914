"""What the end-to-end tests share: the hub, a client for it, and its real peers."""
