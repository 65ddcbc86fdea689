#include "tools/training.h"

#include <math.h>
#include <stdio.h>

static void show_plan(const struct call *call, const struct training_news *news)
{
    const struct syllabus *syllabus = news->syllabus;
    size_t epochs = news->history->epochs;
    notice(call,
           "training on %zu speakers, with %zu held out: %zu epoch%s of %zu steps of %zu crops",
           syllabus->speakers, syllabus->held_out, epochs, epochs == 1 ? "" : "s",
           syllabus->epoch_steps, syllabus->batch);
    if (news->history->steps > 0)
        notice(call, "resuming after step %zu", (size_t)news->history->steps);
}

static void show_epoch(const struct call *call, const struct training_news *news)
{
    struct epoch_record record = news->history->records[news->epoch];
    if (news->epoch > 0 && isnan(record.eer))
        notice(call, "epoch %zu: loss %.3f", news->epoch, record.loss);
    else if (news->epoch > 0)
        notice(call, "epoch %zu: loss %.3f, validation EER %.1f%%", news->epoch, record.loss,
               100 * record.eer);
    else if (!isnan(record.eer))
        notice(call, "before training: validation EER %.1f%%", 100 * record.eer);
}

void show_training(void *display, const struct training_news *news)
{
    struct training_display *to = display;
    if (news->event == STEP_TAKEN) {
        snprintf(to->label, sizeof to->label, "epoch %zu of %zu, loss %.3f", news->epoch,
                 news->history->epochs, news->history->records[news->epoch].loss);
        progress_update(&to->batch->progress, news->share);
        return;
    }
    progress_end(&to->batch->progress);
    if (news->event == TRAINING_PLANNED)
        show_plan(to->batch->call, news);
    else if (news->event == TRAINING_BEGUN)
        batch_step(to->batch, to->label);
    else
        show_epoch(to->batch->call, news);
}
