/* SHA-256, as lower-case hexadecimal text. */
#ifndef BASE_DIGEST_H
#define BASE_DIGEST_H

#include "base/status.h"

#include <nettle/sha2.h>
#include <nettle/version.h>

/* Fills an array of the digest's full size. Nettle 4 no longer takes that size. */
#if NETTLE_VERSION_MAJOR >= 4
#define NETTLE_DIGEST(function, context, array) function(context, array)
#else
#define NETTLE_DIGEST(function, context, array) function(context, sizeof(array), array)
#endif

struct digest {
    char hex[2 * SHA256_DIGEST_SIZE + 1];
};

/* Ends a hash begun with nettle's sha256_init and sha256_update. */
struct digest digest_finish(struct sha256_ctx *hash);
struct digest digest_bytes(const void *bytes, size_t size);
vl_status digest_file(const char *path, struct digest *digest);

#endif
