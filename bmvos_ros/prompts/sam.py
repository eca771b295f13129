"""SAM 2.1 tiny, at any input size."""

from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor

from bmvos_ros.network.encoders import ImageNetEncoder
from bmvos_ros.network.public_models import fetching, quickest_dtype

_SAM = "facebook/sam2.1-hiera-tiny"


class Sam:
    """`side` is the square that SAM sees. It was trained at 1024; 512 is six times faster."""

    def __init__(
        self, device: str, side: int, pretrained: bool = True, halve: bool = False
    ) -> None:
        """`halve` takes bf16 on a GPU too."""
        with fetching("sam"):
            from transformers import Sam2Model, Sam2VideoConfig, Sam2VideoModel

            config = Sam2VideoConfig.from_pretrained(_SAM) if pretrained else Sam2VideoConfig()
            config.image_size = config.prompt_encoder_config.image_size = side
            config.vision_config.backbone_feature_sizes = [[side // s] * 2 for s in (4, 8, 16)]
            config.memory_attention_rope_feat_sizes = [side // 16] * 2
            self._sam: Any = (
                Sam2VideoModel.from_pretrained(_SAM, config=config)
                if pretrained
                else Sam2VideoModel(config)
            )
        self._on_stills = Sam2Model.forward
        self._device, self._side, self._dtype = device, side, quickest_dtype(device)
        if halve and device != "cpu":
            self._dtype = torch.bfloat16
        self._sam.to(device, self._dtype).eval()
        self._normalise = ImageNetEncoder().normalise

    @torch.no_grad()
    def embed(self, picture: np.ndarray) -> list[Tensor]:
        return list(self._sam.get_image_embeddings(self._pixels(picture)))

    @torch.no_grad()
    def ask(self, embedding: list[Tensor], several: bool, **prompts: Tensor) -> Any:
        """Takes and returns what transformers' `Sam2Model` does; `several` gives three masks."""
        moved = {
            name: value.to(self._device, self._dtype if name == "input_masks" else None)
            for name, value in prompts.items()
        }
        return self._on_stills(
            self._sam, image_embeddings=embedding, multimask_output=several, **moved
        )

    def _pixels(self, picture: np.ndarray) -> Tensor:
        is_large = min(picture.shape[:2]) > self._side
        resizing = cv2.INTER_AREA if is_large else cv2.INTER_LINEAR
        square = torch.from_numpy(cv2.resize(picture, (self._side,) * 2, interpolation=resizing))
        return self._normalise(square[None].movedim(3, 1) / 255).to(self._device, self._dtype)
