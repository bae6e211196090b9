"""Makes a JPEG thumbnail of a picture, with Pillow and pydantic. No SDK, and nothing of WASI."""

import base64
import io
import json
import sys
from typing import Any

from PIL import Image, ImageOps
from pydantic import Base64Bytes, BaseModel, Field, ValidationError

METHOD_NOT_FOUND, INVALID_PARAMS = -32601, -32602
MANIFEST = {
    "name": "thumbnail",
    "display_name": "Thumbnail",
    "version": "1.0.0",
    "description": "Makes small copies of pictures.",
    "tools": [
        {
            "name": "thumbnail",
            "description": "Shrinks a picture to fit a square, and gives it as a JPEG in Base64.",
            "parameters": [
                {"name": "image", "type": "string", "description": "A PNG or JPEG, in Base64."},
                {
                    "name": "size",
                    "type": "integer",
                    "description": "The longest side, in pixels.",
                    "required": False,
                    "default": 128,
                },
            ],
        }
    ],
}


class Arguments(BaseModel):
    image: Base64Bytes
    size: int = Field(default=128, ge=1, le=1024)


def thumbnail(arguments: Arguments) -> dict[str, object]:
    picture = ImageOps.exif_transpose(Image.open(io.BytesIO(arguments.image))).convert("RGB")
    picture.thumbnail((arguments.size, arguments.size))
    picture.save(jpeg := io.BytesIO(), "JPEG", quality=85)
    encoded = base64.b64encode(jpeg.getvalue()).decode()
    return {"width": picture.width, "height": picture.height, "jpeg": encoded}


def answer(request: dict[str, Any]) -> dict[str, object]:
    if request["method"] == "describe":
        return {"result": MANIFEST}
    if request["method"] != "invoke":
        return {"error": {"code": METHOD_NOT_FOUND, "message": "Method not found"}}
    try:
        data = thumbnail(Arguments.model_validate(request["params"].get("arguments", {})))
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, it['loc']))}: {it['msg']}" for it in error.errors())
        return {"error": {"code": INVALID_PARAMS, "message": "; ".join(problems)}}
    except (OSError, Image.DecompressionBombError):
        return {"result": {"success": False, "error": "The picture cannot be read."}}
    return {"result": {"success": True, "data": data}}


def main() -> None:
    for line in sys.stdin:
        request = json.loads(line)
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer(request)}), flush=True)


if __name__ == "__main__":
    main()
