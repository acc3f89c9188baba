"""A scene generator, and the training and export of networks. Not in the wheel."""
