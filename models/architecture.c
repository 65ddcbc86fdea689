#include "models/architecture.h"

#include <string.h>

/* JSON as it is written, without a C string's escapes. */
#define JSON(...) #__VA_ARGS__

/* clang-format off */
#define ECAPA JSON("n_mels": 80, "kernel_sizes": [5, 3, 3, 3, 1], "lin_neurons": 192,)
#define FULL_ECAPA ECAPA JSON("res2net_scale": 8, "se_channels": 128, "attention_channels": 128,)
#define SMALL_ECAPA ECAPA JSON("res2net_scale": 2, "se_channels": 24, "attention_channels": 64,)

#define STEM JSON("conv_kernel": [10, 3, 3, 3, 3, 2, 2],)
#define FULL_STEM STEM JSON("conv_dim": [512, 512, 512, 512, 512, 512, 512],                       \
    "num_conv_pos_embeddings": 128, "num_conv_pos_embedding_groups": 16,)
#define BASE FULL_STEM JSON("hidden_size": 768, "intermediate_size": 3072, "num_hidden_layers": 12,)
#define LARGE FULL_STEM JSON("hidden_size": 1024, "intermediate_size": 4096,                       \
    "num_hidden_layers": 24,)
#define SMALL STEM JSON("conv_dim": [24, 24, 24, 64, 64, 64, 64], "num_conv_pos_embeddings": 8,    \
    "num_conv_pos_embedding_groups": 2, "hidden_size": 128, "intermediate_size": 320,              \
    "num_hidden_layers": 2,)

#define W_NT JSON("model_type": "wavlm", "feat_extract_norm": "layer", "num_buckets": 320,         \
    "top_interm_size": 512, "embd_size": 250)
#define GENAID JSON("feat_extract_norm": "layer", "conv_bias": true, "bottleneck": [64, 64],       \
    "classes": 13)
#define ASR JSON("vocab_size": 32)
#define CLASSIFIER JSON("model_type": "hubert", "feat_proj_layer_norm": false, "classes": 4,       \
    "conv_pos_batch_norm": true, "classifier_proj_size": 256)
#define XVECTOR JSON("model_type": "wavlm", "num_buckets": 320, "use_weighted_layer_sum": true,    \
    "tdnn_kernel": [5, 3, 3, 1, 1], "xvector_output_dim": 512, "tdnn_dim":)
#define COSINES JSON("activation": "LeakyReLU", "cosine": true, "classes": 16, "channels":)
#define LETTERS JSON("feat_extract_norm": "layer", "output_bias": true, "classes": 31,             \
    "bottleneck":)
#define BASE_WHISPER JSON("d_model": 512, "encoder_layers": 6, "decoder_layers": 6,                \
    "encoder_attention_heads": 8, "decoder_attention_heads": 8, "encoder_ffn_dim": 2048,           \
    "decoder_ffn_dim": 2048, "max_target_positions": 32)
#define SMALL_WHISPER JSON("d_model": 64, "encoder_layers": 1, "decoder_layers": 2,                \
    "encoder_attention_heads": 2, "decoder_attention_heads": 4, "encoder_ffn_dim": 320,            \
    "decoder_ffn_dim": 128, "max_source_positions": 60, "max_target_positions": 20,                \
    "vocab_size": 40, "num_beams": 2)

static const struct architecture architectures[] = {
    {"e-vpc", bind_e_vpc,
     "{" FULL_ECAPA JSON("channels": [512, 512, 512, 512, 1536]) "}",
     "{" SMALL_ECAPA JSON("channels": [128, 128, 128, 128, 384]) "}"},
    {"w-nt", bind_w_nt, "{" LARGE W_NT "}", "{" SMALL W_NT "}"},
    {"genaid", bind_genaid, "{" LARGE GENAID "}", "{" SMALL GENAID "}"},
    {"ecapa-voxceleb", bind_ecapa,
     "{" FULL_ECAPA JSON("channels": [1024, 1024, 1024, 1024, 3072]) "}",
     "{" SMALL_ECAPA JSON("channels": [64, 128, 128, 64, 200]) "}"},
    {"asr", bind_asr, "{" BASE ASR "}", "{" SMALL ASR "}"},
    {"classifier", bind_classifier, "{" BASE CLASSIFIER "}", "{" SMALL CLASSIFIER "}"},
    {"x-vector", bind_xvector,
     "{" BASE XVECTOR "[512, 512, 512, 512, 1500]}", "{" SMALL XVECTOR "[24, 40, 24, 24, 70]}"},
    {"encoder", bind_bare_encoder,
     "{" BASE JSON("has_prefix": false) "}", "{" SMALL JSON("has_prefix": false) "}"},
    {"ecapa-classifier", bind_ecapa_classifier,
     "{" FULL_ECAPA COSINES "[1024, 1024, 1024, 1024, 3072]}",
     "{" SMALL_ECAPA COSINES "[64, 64, 64, 64, 200]}"},
    {"speechbrain-classifier", bind_speechbrain_classifier,
     "{" BASE JSON("classes": 4) "}", "{" SMALL JSON("classes": 4) "}"},
    {"speechbrain-asr", bind_speechbrain_asr,
     "{" LARGE LETTERS "[1024, 1024]}", "{" SMALL LETTERS "[40, 40]}"},
    {"whisper", bind_whisper, "{" BASE_WHISPER "}", "{" SMALL_WHISPER "}"},
    {"fbank-stats", bind_fbank_stats, "{}", "{}"},
};
/* clang-format on */

const struct architecture *architecture_at(size_t index)
{
    return index < COUNT_OF(architectures) ? &architectures[index] : NULL;
}

const struct architecture *architecture_find(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(architectures); i++)
        if (strcmp(name, architectures[i].name) == 0)
            return &architectures[i];
    return NULL;
}
