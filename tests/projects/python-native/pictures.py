import hashlib
import io
import time
from concurrent.futures import ThreadPoolExecutor

from outcomes import outcome
from PIL import Image, ImageDraw, ImageFilter, ImageMath, ImageOps, features


def picture():
    ramp = Image.linear_gradient("L")
    image = Image.merge("RGB", [ramp, ramp.rotate(90), Image.radial_gradient("L")])
    ImageDraw.Draw(image).ellipse((40, 60, 200, 180), fill="teal", outline="white", width=5)
    return image


def digest(image):
    return image.mode, image.size, hashlib.sha256(image.tobytes()).hexdigest()


def saved(image, kind, **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def formats():
    yield features.check("jpg"), features.check("zlib")
    for kind, options in (
        ("PNG", {"optimize": True}),
        ("JPEG", {}),
        ("JPEG", {"progressive": True, "optimize": True, "quality": 40}),
        ("GIF", {}),
        ("BMP", {}),
    ):
        yield kind, digest(Image.open(io.BytesIO(saved(picture(), kind, **options))))


def operations():
    image = picture()
    yield digest(ImageOps.fit(image, (50, 30), Image.Resampling.LANCZOS))
    yield digest(image.filter(ImageFilter.GaussianBlur(2)).convert("CMYK"))
    yield digest(ImageMath.lambda_eval(lambda it: it["a"] * 2, a=image.convert("L")))


def read(data):
    return outcome(lambda: digest(Image.open(io.BytesIO(data))))


def damaged():
    """libjpeg leaves by `longjmp`."""
    jpeg = saved(picture(), "JPEG")
    tables = jpeg.index(b"\xff\xc4") + 4
    broken = jpeg[:tables] + b"\xff" * 17 + jpeg[tables + 17 :]
    yield {read(broken) for _ in range(2000)}
    yield read(jpeg[:900]), read(saved(picture(), "PNG")[:200]), read(jpeg)
    yield outcome(saved, Image.new("L", (70_000, 1)), "JPEG")

    def in_a_thread(data):
        time.sleep(0.001)
        return read(data)

    with ThreadPoolExecutor(4) as pool:
        yield list(pool.map(in_a_thread, [broken, jpeg] * 4))
