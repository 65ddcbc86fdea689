#include "nn/audio/formats/ffmpeg.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define HOW_TO_CONVERT "`ffmpeg -i FILE -map 0:a:0 OUT.flac`"

/* Returns 0 or an errno. */
static int spawn(const char *const *arguments, const int streams[3], pid_t *process)
{
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    for (int i = 0; error == 0 && i < 3; i++)
        error = posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    if (error == 0)
        error = posix_spawnp(process, "ffmpeg", &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

vl_status ffmpeg_start(const struct media *media, struct foreign format, long from, long seconds,
                       struct ffmpeg *ffmpeg)
{
    *ffmpeg = (struct ffmpeg){.format = format, .sound = -1, .errors = -1};
    if (media->begin > 0)
        return FAIL(VL_ERROR_FORMAT, "%s cannot be read from inside an archive", format.name);
    char start[24], duration[24];
    snprintf(start, sizeof start, "%ld", from);
    snprintf(duration, sizeof duration, "%ld", seconds);
    /* clang-format off */
    const char *const arguments[] = {
        "ffmpeg", "-nostdin", "-loglevel", "error", "-xerror",
        "-cpuflags", "0", "-threads", "1", /* no SIMD code, whose bits differ between CPUs */
        from > 0 ? "-ss" : "-itsoffset", start, /* even a seek to 0 can lose the first frame */
        "-protocol_whitelist", "file", "-f", format.demuxer,
        "-i", "file:/dev/stdin", /* as a file, in which it can seek */
        "-map", "0:a", /* AU holds one track, so a second is refused and never left out */
        "-filter:a", "asetpts=N/SR/TB", /* a browser's times can overlap, which is no damage */
        "-map_metadata", "-1", "-t", duration, "-codec:a", "pcm_f32be", "-f", "au", "pipe:1", NULL,
    };
    /* clang-format on */
    int ends[2];
    if ((ffmpeg->errors = memfd_create("ffmpeg", MFD_CLOEXEC)) < 0 || pipe2(ends, O_CLOEXEC) != 0)
        return FAIL_ERRNO("cannot run ffmpeg");
    ffmpeg->sound = ends[0];
    pid_t process = 0;
    int error = spawn(arguments, (int[]){media->descriptor, ends[1], ffmpeg->errors}, &process);
    close(ends[1]);
    if (error == ENOENT || error == EACCES)
        return FAIL(VL_ERROR_FORMAT,
                    "%s is read with the ffmpeg program, which is not on the PATH; install it, or "
                    "convert the file elsewhere with " HOW_TO_CONVERT,
                    format.name);
    if (error != 0)
        return FAIL(VL_ERROR_SYSTEM, "cannot run ffmpeg: %s", strerror(error));
    ffmpeg->process = process;
    /* Files are opened under one lock, which must not be held while ffmpeg starts. */
    TEMP_FAILURE_RETRY(poll(&(struct pollfd){.fd = ffmpeg->sound, .events = POLLIN}, 1, -1));
    return VL_OK;
}

/* ffmpeg ends with 255 on a signal that it catches. */
static bool is_fault_of_machine(int result, const char *log)
{
    static const char *const signs[] = {
        "Cannot allocate memory", "Too many open files", "Resource temporarily unavailable",
        "Input/output error",     "Stale file handle",   "/dev/stdin: No such file"};
    bool is_cut_short = strstr(log, "File ended prematurely"); /* which it calls an I/O error too */
    for (size_t i = 0; !is_cut_short && i < COUNT_OF(signs); i++)
        if (strstr(log, signs[i]))
            return true;
    int code = WIFEXITED(result) ? WEXITSTATUS(result) : 128 + WTERMSIG(result);
    return code == 255 || (code != 0 && is_machine_fault(status_of_exit(code)));
}

/* ffmpeg ends with 0 on a file that is cut short, so any error in its log counts. */
static vl_status judge(const struct ffmpeg *ffmpeg, int result, vl_status status)
{
    char log[2048] = "";
    if (pread(ffmpeg->errors, log, sizeof log - 1, 0) < 0)
        return FAIL_ERRNO("cannot read ffmpeg's log");
    if (result == 0 && !*log)
        return status;
    const char *reason = *log ? log : "it stopped early";
    if (*reason == '[' && strstr(reason, "] ")) /* "[aac @ 0x55d0] ", which differs in each run */
        reason = strstr(reason, "] ") + 2;
    int length = (int)strcspn(reason, "\r\n");
    if (is_fault_of_machine(result, log))
        return FAIL(VL_ERROR_SYSTEM, "ffmpeg failed: %.*s", length, reason);
    return FAIL(
        VL_ERROR_FORMAT,
        "%s that is damaged or lacks exactly one audio track (ffmpeg: %.*s); " HOW_TO_CONVERT
        " saves what it can of the first",
        ffmpeg->format.name, length, reason);
}

static vl_status wait_for(const struct ffmpeg *ffmpeg, vl_status status)
{
    bool has_a_say = status == VL_OK || status == VL_ERROR_FORMAT;
    char rest[4096];
    while (has_a_say && TEMP_FAILURE_RETRY(read(ffmpeg->sound, rest, sizeof rest)) > 0)
        continue;
    if (!has_a_say)
        kill(ffmpeg->process, SIGKILL);
    int result;
    if (TEMP_FAILURE_RETRY(waitpid(ffmpeg->process, &result, 0)) < 0)
        return FAIL_ERRNO("cannot learn how ffmpeg ended");
    return has_a_say ? judge(ffmpeg, result, status) : status;
}

vl_status ffmpeg_finish(struct ffmpeg *ffmpeg, vl_status status)
{
    if (ffmpeg->process > 0)
        status = wait_for(ffmpeg, status);
    if (ffmpeg->sound >= 0)
        close(ffmpeg->sound);
    if (ffmpeg->errors >= 0)
        close(ffmpeg->errors);
    return status;
}
