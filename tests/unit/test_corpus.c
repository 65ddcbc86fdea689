#include "tests/unit/fixtures.h"

#include "corpus/extract/plan.h"
#include "corpus/read/corpus.h"

static struct corpus_options options;
static struct problems problems;
static struct corpus corpus, copy;

static int reset(__attribute__((unused)) void **state)
{
    corpus_free(&corpus);
    corpus_free(&copy);
    pool_free(&problems.pool);
    problems = (struct problems){0};
    options = (struct corpus_options){0};
    return 0;
}

static void put(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

static void load(const char *path)
{
    reset(NULL);
    assert_ok(corpus_read(path, &options, &problems, &corpus));
}

/* "path|speaker|text|name=value|..." */
static const char *describe(const char *id)
{
    const struct utterance *u = corpus_find(&corpus, id);
    if (!u)
        return "(none)";
    const char *text =
        pool_printf(&corpus.pool, "%s|%s|%s", utterance_name(u), u->speaker, u->text);
    for (size_t i = 0; i < corpus.attributes.count; i++)
        text =
            pool_printf(&corpus.pool, "%s|%s=%s", text, corpus.attributes.names[i], u->values[i]);
    return text;
}

static void assert_problem(const char *text)
{
    for (size_t i = 0; i < problems.count; i++)
        if (strstr(problems.items[i].message, text))
            return;
    fail_msg("no problem says '%s'", text);
}

TEST(a_manifest_is_sorted_and_its_labels_unified)
{
    put("m/list.csv", "Utt;Path;Speaker ID;Gender;Accent;Text\n"
                      "010;b\\x.wav;02;MALE;Irish;two\n007;/a/x.wav;01;Female;irish;one\n");
    load("m/list.csv");
    assert_string_equal(corpus.utterances[0].id, "007");
    assert_string_equal(describe("007"), "/a/x.wav|01|one|sex=f|accent=irish");
    assert_string_equal(describe("010"), "m/b/x.wav|02|two|sex=m|accent=irish");
    assert_int_equal(problems.count, 0);
}

TEST(all_faults_of_a_manifest_are_listed)
{
    put("bad.csv",
        "utt,path,start,end\na,1.wav\nb,\n,2.wav\na,3.wav\nc,4.wav,2,1\nd,5.wav,\"0,5\",1\n");
    load("bad.csv");
    assert_problem("bad.csv:3: 'b' has no path");
    assert_problem("bad.csv:4: the row has no id");
    assert_problem("bad.csv:5: duplicate id 'a', first on line 2");
    assert_problem("bad.csv:6: 'c' runs from '2' to '1'");
    for (size_t i = 0; i < corpus.count; i++)
        assert_int_equal(corpus.utterances[i].bad, strcmp(corpus.utterances[i].id, "d") != 0);
    assert_near(corpus_find(&corpus, "d")->segment.start, 0.5, 0);
}

TEST(common_voice_has_clips_and_plain_quotes)
{
    put("cv/clips/a.mp3", "");
    put("cv/validated.tsv", "client_id\tpath\tsentence\tgender\taccents\n"
                            "x\ta.mp3\t\"Go\tfemale_feminine\tScottish\"\n"
                            "y\tb.mp3\t\"Yes.\"\t\tA, B\n");
    load("cv/validated.tsv");
    assert_string_equal(describe("a"), "cv/clips/a.mp3|x|\"Go|sex=f|accent=Scottish\"");
    assert_string_equal(describe("b"), "cv/clips/b.mp3|y|\"Yes.\"|sex=|accent=A, B");
}

TEST(common_accent_has_a_data_root)
{
    put("root/cv/b.mp3", "");
    put("ca.csv", "ID,utt_id,wav,accent\n0,a,$data_root/cv/a.mp3,us\n1,b,/far/away/cv/b.mp3,us\n");
    options.data_root = "root";
    assert_ok(corpus_read("ca.csv", &options, &problems, &corpus));
    assert_string_equal(describe("a"), "root/cv/a.mp3|||id=0|accent=us");
    assert_string_equal(describe("b"), "root/cv/b.mp3|||id=1|accent=us");
}

TEST(a_kaldi_folder_is_joined_by_id)
{
    put("k/wav.scp", "r1 sph2pipe -f wav /r1.sph |\nr2 sph2pipe -f wav -t 1:2 /r2.sph |\n");
    put("k/segments", "a r1 1.5 -1\nb r2 0 1\nc r3 0 1\nd r1 0 1\n");
    put("k/utt2spk", "a s \r\nb s\nc s\ne s\n");
    put("k/text", "a HELLO  THERE\n");
    put("k/spk2gender", "s F\n");
    put("k/spk2accent", "s new zealand\n");
    put("k/spk2utt", "s a b c\n");
    put("k/utt2lang", "a en\n");
    load("k");
    assert_string_equal(describe("a"),
                        "/r1.sph|s|HELLO  THERE|recording=r1|accent=new zealand|sex=f|lang=en");
    assert_true(corpus.utterances[0].segment.start == 1.5 && corpus.utterances[0].segment.end == 0);
    assert_problem("segments:2: 'r2' comes from a shell command");
    assert_problem("segments:3: recording 'r3' is not in wav.scp");
    assert_problem("segments:4: 'd' has no speaker");
    assert_problem("utt2spk:4: 'e' is not in segments");
    assert_int_equal(problems.errors, 4);
}

TEST(a_kaldi_folder_without_wav_scp_finds_its_audio)
{
    put("bare/utt2spk", "a s\nb s\n");
    put("bare/wav/a.wav", "");
    load("bare");
    assert_string_equal(describe("a"), "bare/wav/a.wav|s|");
    assert_problem("'b' is missing from bare");
}

TEST(a_sub_folder_is_a_speaker)
{
    put("f/wav/ann/day/1.wav", "");
    put("f/wav/bob/1.FLAC", "");
    put("f/wav/bob/._1.FLAC", "");
    put("f/notes.txt", "");
    load("f/");
    assert_int_equal(corpus.count, 2);
    assert_string_equal(describe("wav/ann/day/1"), "f/wav/ann/day/1.wav|ann|");
    assert_string_equal(describe("wav/bob/1"), "f/wav/bob/1.FLAC|bob|");
}

TEST(librispeech_is_read_from_any_level)
{
    put("L/SPEAKERS.TXT", "; readers\n;ID |SEX\n19 | F\n");
    put("L/dev/19/198/19-198-0001.flac", "");
    put("L/dev/19/198/19-198.trans.txt", "19-198-0000 NO\n19-198-0001 YES\n");
    load("L");
    assert_string_equal(describe("dev/19/198/19-198-0001"),
                        "L/dev/19/198/19-198-0001.flac|19|YES|sex=f");
    load("L/dev");
    assert_string_equal(describe("19/198/19-198-0001"),
                        "L/dev/19/198/19-198-0001.flac|19|YES|sex=f");
}

TEST(vctk_gives_one_microphone)
{
    put("V/speaker-info.txt", "ID  GENDER  ACCENTS\n225  F  English\n");
    put("V/wav48/p225/p225_001_mic1.flac", "");
    put("V/wav48/p225/p225_001_mic2.flac", "");
    put("V/txt/p225/p225_001.txt", "Hello.\n");
    load("V");
    assert_int_equal(corpus.count, 1);
    assert_string_equal(describe("wav48/p225/p225_001_mic1"),
                        "V/wav48/p225/p225_001_mic1.flac|p225|Hello.|sex=f|accent=English");
    assert_problem("left out 1 _mic2");
}

TEST(timit_has_its_labels_in_its_paths)
{
    put("T/TEST/DR2/FABC0/SA1.WAV", "");
    put("T/TEST/DR2/FABC0/SA1.TXT", "0 46797 Hello there.\n");
    load("T");
    assert_string_equal(describe("TEST/DR2/FABC0/SA1"),
                        "T/TEST/DR2/FABC0/SA1.WAV|FABC0|Hello there.|sex=f|accent=dr2");
}

TEST(copies_are_matched_by_id_then_path_then_unique_stem)
{
    put("o.csv", "utt,path,speaker\n1,in/a/x.flac,a\n2,in/b/x.flac,b\n3,in/c/x.flac,c\n"
                 "4,in/y.flac,d\n5,in/z.flac,e\n");
    static const char *const files[] = {"s/a/x.wav",    "s/in/b/x.wav", "s/x.wav",
                                        "s/deep/y.wav", "s/5.wav",      "s/z.wav"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        put(files[i], "");
    load("o.csv");
    assert_ok(corpus_read("s", &options, &problems, &copy));
    assert_ok(corpus_match(&corpus, &copy, &problems));
    static const char *const expected[] = {"s/a/x.wav", "s/in/b/x.wav", "3", "s/deep/y.wav",
                                           "s/5.wav"};
    assert_int_equal(copy.count, COUNT_OF(expected));
    for (size_t i = 0; i < copy.count; i++) {
        assert_string_equal(utterance_name(&copy.utterances[i]), expected[i]);
        assert_string_equal(copy.utterances[i].speaker, corpus.utterances[i].speaker);
        assert_int_equal(copy.utterances[i].bad, i == 2);
    }
    assert_problem("o.csv:4: '3' is missing from s");
    assert_problem("2 surplus");
}

static void assert_plan(const double *seconds, size_t count, int threads, size_t first, size_t end)
{
    struct utterance utterances[8], *order[8];
    for (size_t i = 0; i < count; i++) {
        utterances[i] = (struct utterance){.seconds = seconds[i]};
        order[i] = &utterances[i];
    }
    struct plan plan = plan_threads(order, count, INFINITY, threads);
    assert_int_equal(plan.first, first);
    assert_int_equal(plan.end, end);
    for (size_t i = 1; i < count; i++)
        assert_true(order[i - 1]->seconds >= order[i]->seconds);
}

TEST(threads_share_a_file_only_where_they_would_be_idle)
{
    assert_plan((double[]){5}, 1, 2, 1, 1);
    assert_plan((double[]){5, 6, 5, 6}, 4, 2, 0, 4);
    assert_plan((double[]){5, 5, 5}, 3, 2, 0, 2);
    assert_plan((double[]){2, 2, 30, 2, 2}, 5, 2, 1, 5);
    assert_plan((double[]){600, 600}, 2, 2, 2, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_manifest_is_sorted_and_its_labels_unified, reset),
        cmocka_unit_test_teardown(all_faults_of_a_manifest_are_listed, reset),
        cmocka_unit_test_teardown(common_voice_has_clips_and_plain_quotes, reset),
        cmocka_unit_test_teardown(common_accent_has_a_data_root, reset),
        cmocka_unit_test_teardown(a_kaldi_folder_is_joined_by_id, reset),
        cmocka_unit_test_teardown(a_kaldi_folder_without_wav_scp_finds_its_audio, reset),
        cmocka_unit_test_teardown(a_sub_folder_is_a_speaker, reset),
        cmocka_unit_test_teardown(librispeech_is_read_from_any_level, reset),
        cmocka_unit_test_teardown(vctk_gives_one_microphone, reset),
        cmocka_unit_test_teardown(timit_has_its_labels_in_its_paths, reset),
        cmocka_unit_test_teardown(copies_are_matched_by_id_then_path_then_unique_stem, reset),
        cmocka_unit_test(threads_share_a_file_only_where_they_would_be_idle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
