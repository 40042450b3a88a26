"""The in-order pipeline. `core` joins the stages; nothing here names an extension."""
