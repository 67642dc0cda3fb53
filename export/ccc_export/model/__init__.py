"""The network: an encoder of sentences, and the heads that read a post and a pair."""
