import torch

from eqamx_ros.model.encoders.threads import side_by_side, thread_limit


def test_views_side_by_side_keep_to_the_callers_threads_and_leave_them_as_they_were(threads):
    inner = side_by_side(
        lambda _: side_by_side(lambda _: (thread_limit(), torch.get_num_threads()), "ab"), "abc"
    )
    assert (inner, torch.get_num_threads()) == ([[(threads, 1)] * 2] * 3, threads)
