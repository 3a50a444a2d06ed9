"""The parts that the recurrent networks share: the tagger of `g2p` and the transducer of `training`."""
