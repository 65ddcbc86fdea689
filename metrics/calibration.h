/* What the scores disclose once they are calibrated as well as they can be, by pooling adjacent
 * violators (PAV). Equal scores are pooled unless a function says otherwise. */
#ifndef METRICS_CALIBRATION_H
#define METRICS_CALIBRATION_H

#include "metrics/trials.h"

/* In bits, reading the scores as natural-log likelihood ratios. It says little about cosines. */
double cllr(const struct trials *trials);

enum ties {
    TIES_POOLED,
    TIES_NONTARGETS_FIRST /* as VoicePrivacy's code does; it credits telling equal scores apart */
};

struct disclosure {
    double min_cllr;  /* bits: 0 is separable, 1 is no information */
    double eer_rocch; /* never above 0.5 */
    double d_ece;     /* ZEBRA's expected disclosure in bits, 0 to 0.7213 */
    double worst;     /* ZEBRA's worst case: the largest |log10 likelihood ratio| */
    char tag;         /* its category: '0', or 'A' to 'F' */
};

vl_status measure_disclosure(const struct trials *trials, enum ties ties,
                             struct disclosure *disclosure);

/* VoicePrivacy 2022's voice similarity matrix holds the sigmoid of each speaker pair's mean
 * calibrated score. Its dominance is |mean of the diagonal - mean of the rest|, over the pairs that
 * have a trial. The matrix itself is never stored. */
vl_status similarity_dominance(const struct trials *trials, size_t speakers, double *dominance);

/* From the dominance of the original-original, original-anonymised and anonymised-anonymised
 * matrices. DeID is 1 at best; G_VD is in dB, and 0 when voices stay as distinct as they were. */
double deidentification(double oo, double oa);
double distinctiveness_gain(double oo, double aa);

#endif
