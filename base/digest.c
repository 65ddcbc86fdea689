#include "base/digest.h"

#include "base/file.h"

#include <nettle/base16.h>

struct digest digest_finish(struct sha256_ctx *hash)
{
    uint8_t bytes[SHA256_DIGEST_SIZE];
    struct digest digest = {0};
    NETTLE_DIGEST(sha256_digest, hash, bytes);
    base16_encode_update(digest.hex, sizeof bytes, bytes);
    return digest;
}

struct digest digest_bytes(const void *bytes, size_t size)
{
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, size, bytes);
    return digest_finish(&hash);
}

vl_status digest_file(const char *path, struct digest *digest)
{
    struct mapping file;
    TRY(mapping_open(path, &file));
    *digest = digest_bytes(file.bytes, file.size);
    mapping_close(&file);
    return VL_OK;
}
