import torch
from torch.nn import functional as F

from bmvos_ros.network import presence, prototypes
from bmvos_ros.network.catalogue import find_weights
from bmvos_ros.network.weight_files import load_network


def test_only_new_and_sure_views_are_kept_and_the_first_frame_stays():
    axes = torch.eye(8)[None, None].expand(1, 2, -1, -1)
    lasting, sure = axes[:, :, [0, 1, 0, 0]], torch.tensor(True).view(1, 1, 1, 1)

    def after(view, sure=sure):
        return prototypes.keep_newest(lasting, axes[:, :, [0, view]], 2, sure)

    assert after(1).equal(lasting)
    assert after(5, ~sure).equal(lasting)
    for view in 5, 6, 6, 7:
        lasting = after(view)
    assert lasting.argmax(3)[0, 1].tolist() == [0, 1, 7, 6]


def test_prototypes_stand_still_at_a_rate_of_zero():
    torch.manual_seed(0)
    known, keys = F.normalize(torch.randn(2, 2, 4, 8), dim=3), torch.randn(2, 9, 8)
    rates = torch.tensor([0, 0.2]).view(2, 1, 1, 1)
    moved = prototypes.follow(known, F.normalize(keys, dim=2), torch.rand(2, 1, 3, 3), rates)
    assert [moved[i].equal(known[i]) for i in (0, 1)] == [True, False]


def test_a_rejected_mask_is_empty_but_keeps_its_peak():
    logit = torch.tensor([[1.0, 9, -3], [1, 9, -3], [-4, -2, -1]]).view(3, 1, 1, 3)
    kept = presence.keep_if(torch.tensor([[True], [False], [True]]), logit)
    assert kept[0].equal(logit[0])
    assert kept[1:].max() < -10
    assert kept.argmax(3).equal(logit.argmax(3))


def test_a_survey_learns_the_background_and_leaves_the_rest(scene):
    network = load_network(find_weights("fast", None, {}))
    (first, labels), later = scene[0], scene[40][0]
    before, after = (
        network.encode(torch.from_numpy(frame[None, :, :416]).movedim(3, 1) / 255)
        for frame in (first, later)
    )
    known = network.start(before, torch.from_numpy(labels[None, None, :, :416] == 1).float())
    surveyed = network.survey(after, known)
    fit = [prototypes.match(m.running, after.key)[0][0, 0].mean() for m in (known, surveyed)]
    assert fit[1] > fit[0] + 0.01
    assert surveyed.running[:, 1].equal(known.running[:, 1])
    assert surveyed.lasting.equal(known.lasting)
