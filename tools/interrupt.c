/* A handler may take no lock, so it wakes a thread that does the work. Blocking the signals and
 * waiting for them would be shorter, but the programs that we spawn would inherit the mask. */
#include "tools/interrupt.h"

#include "base/temporary.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static const int signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGPIPE, SIGALRM,
                              SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};

static atomic_int caught;
static sem_t alert;

static void on_signal(int number)
{
    caught = number;
    sem_post(&alert);
}

static void *end_tidily(void *unused)
{
    TEMP_FAILURE_RETRY(sem_wait(&alert));
    int number = caught;
    temporaries_abandon();
    signal(number, SIG_DFL);
    raise(number);
    _exit(128 + number); /* process 1, as in a container, outlives its own signal */
    return unused;
}

void interrupts_catch(void)
{
    pthread_t thread;
    if (sem_init(&alert, 0, 0) != 0 || pthread_create(&thread, NULL, end_tidily, NULL) != 0)
        return;
    pthread_detach(thread);
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction before;
        if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(signals[i], &action, NULL);
    }
}

void interrupts_yield(void)
{
    while (caught)
        pause();
}
