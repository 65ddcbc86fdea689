#include "corpus/anonymise/inverses.h"

#include "corpus/anonymise/mcadams.h"

/* Playing at another speed moves pitch and formants together, so it undoes a shift of pitch too:
 * a speaker model does not mind the change of tempo. The model's own resampler does the work. */
static vl_status change_speed(struct audio *audio, double factor)
{
    double rate = audio->rate * factor + 0.5;
    if (rate < MIN_SAMPLE_RATE || rate > MAX_SAMPLE_RATE)
        return FAIL(VL_ERROR_AUDIO, "its sample rate leaves no room for a change of speed");
    audio->rate = (int)rate;
    return VL_OK;
}

/* The speeds are about 700, 500 and 280 cents either way. A model bears an error of 100. */
const struct inverse inverses[INVERSE_COUNT] = {
    {FAMILY_SPEED, true, {"speed 67%", change_speed, 0.67}},
    {FAMILY_SPEED, true, {"speed 75%", change_speed, 0.75}},
    {FAMILY_SPEED, true, {"speed 85%", change_speed, 0.85}},
    {FAMILY_SPEED, true, {"speed 118%", change_speed, 1.18}},
    {FAMILY_SPEED, true, {"speed 133%", change_speed, 1.33}},
    {FAMILY_SPEED, true, {"speed 150%", change_speed, 1.5}},
    {FAMILY_MCADAMS, true, {"McAdams 0.55", mcadams_undo, 0.55}},
    {FAMILY_MCADAMS, false, {"McAdams 0.65", mcadams_undo, 0.65}},
    {FAMILY_MCADAMS, true, {"McAdams 0.75", mcadams_undo, 0.75}},
    {FAMILY_MCADAMS, false, {"McAdams 0.85", mcadams_undo, 0.85}},
    {FAMILY_WARP, false, {"warp -0.25", warp_formants, -0.25}},
    {FAMILY_WARP, true, {"warp -0.15", warp_formants, -0.15}},
    {FAMILY_WARP, true, {"warp +0.15", warp_formants, 0.15}},
    {FAMILY_WARP, false, {"warp +0.25", warp_formants, 0.25}},
};
