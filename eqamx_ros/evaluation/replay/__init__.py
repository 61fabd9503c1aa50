"""Put a recording's questions to the model, as the node would have heard them."""
