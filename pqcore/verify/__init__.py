"""Random programs, run on the RTL and the model in lockstep. Start at `campaign.py`."""
