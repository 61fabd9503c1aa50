"""The trained top of a frozen backbone: the question's words choose which patches make a view's E_m.

Not in the paper, which trains whole backbones. A frozen one's mean over a picture loses the things in it.
"""
