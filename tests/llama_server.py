"""Set up a real llama.cpp server with a small model, for the tests of the endpoint judge.

`python tests/llama_server.py FOLDER` installs llama.cpp from conda-forge with micromamba, and
converts the model's published weights. Tests then start it if TRUELORE_TEST_LLAMA names FOLDER.
"""

import json
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import urlopen

from truelore.models.download import endpoint
from truelore.system.parallel import cores

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
REVISION = "12fd25f77366fa6b3b4b768ec3050bf629380bac"


def _download(name):
    with urlopen(f"{endpoint()}/{MODEL}/resolve/{REVISION}/{name}", timeout=300) as response:
        return response.read()


def _tensors(data):
    """Read a safetensors file of bfloat16 values, which are the upper halves of float32 ones."""
    import numpy as np

    start = 8 + int.from_bytes(data[:8], "little")
    for name, entry in json.loads(data[8:start]).items():
        if name != "__metadata__":
            first, last = (start + offset for offset in entry["data_offsets"])
            halves = np.frombuffer(data[first:last], np.uint16).astype(np.uint32)
            yield name, (halves << 16).view(np.float32).reshape(entry["shape"])


def _convert(target):
    import gguf

    config, tokenizer, chat = (
        json.loads(_download(f"{name}.json"))
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    kinds = gguf.TokenType
    writer.add_token_types([kinds.CONTROL if each in special else kinds.NORMAL for each in tokens])
    writer.add_token_merges([each if isinstance(each, str) else " ".join(each) for each in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat["chat_template"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, values in _tensors(_download("model.safetensors")):
        if count := heads.get(name.split(".")[-2]):  # llama.cpp pairs the rotary halves otherwise.
            values = (
                values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
            )
        kind = gguf.GGMLQuantizationType["Q8_0" if values.ndim == 2 else "F32"]
        writer.add_tensor(
            names.get_name(name, (".weight",)), gguf.quantize(values, kind), raw_dtype=kind
        )
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def set_up(folder):
    if not (folder / "env/bin/llama-server").exists():
        options = ["--yes", "--quiet", "--prefix", folder / "env", "--channel", "conda-forge"]
        subprocess.run(["micromamba", "create", *options, "llama.cpp=*=cpu*"], check=True)
    if not (folder / "model.gguf").exists():
        _convert(folder / "partial.gguf")
        (folder / "partial.gguf").rename(folder / "model.gguf")


@contextmanager
def running(folder, key):
    """Yield the address of a server that asks for `key`."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["--port", str(port), "--api-key", key, "--ctx-size", "4096", "--parallel", "1"]
    options += ["--threads", str(min(cores(), 4))]
    command = [folder / "env/bin/llama-server", "--model", folder / "model.gguf", *options]
    address = f"http://127.0.0.1:{port}"
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            for _ in range(600):
                assert server.poll() is None, "llama-server stopped"
                with suppress(OSError), urlopen(f"{address}/health", timeout=5):
                    break
                time.sleep(0.1)
            yield address
        finally:
            server.kill()


if __name__ == "__main__":
    set_up(Path(sys.argv[1]).resolve())
