#include "models/model.h"

const char *precision_name(vl_precision precision)
{
    return precision == VL_INT8 ? "int8" : precision == VL_INT16 ? "int16" : "fp32";
}
