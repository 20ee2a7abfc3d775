"""Where CLIP's weights are. Run as a module, it fetches them into the folder named last."""

import sys

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from ..errors import ModelError

_REPOSITORY = "timm/vit_base_patch32_clip_224.openai"
_FILE = "open_clip_model.safetensors"


def downloaded(folder: str = "") -> str | None:
    """In this folder, or in Hugging Face's own cache."""
    found = (try_to_load_from_cache(_REPOSITORY, _FILE, each) for each in (folder or None, None))
    return next((file for file in found if isinstance(file, str)), None)


def fetched(folder: str = "") -> str:
    try:
        return downloaded(folder) or hf_hub_download(_REPOSITORY, _FILE, cache_dir=folder or None)
    # The client lets its HTTP library's errors through when a download is cut.
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise ModelError(
            "CLIP (578 MB, needed once) could not be fetched from huggingface.co. Check the "
            f"connection and the free space, and try again. ({cause})"
        ) from error


if __name__ == "__main__":
    fetched(sys.argv[-1])
