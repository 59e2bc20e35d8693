/* Asks the stages why they did what they did, and passes on what they say. */
#include "engine/call.h"
#include "engine/endless.h"
#include "engine/sample.h"

#include <string.h>

enum { FEWEST_DIGITS = 5, MOST_DIGITS = 17 };

bool eco_call_asks(const eco_call *call, const char *topic) {
    const eco_question *question = ((const eco_running *)call)->question;
    bool asked = question && question->topic_count == 0;
    for (size_t i = 0; question && i < question->topic_count; i++) {
        asked |= strcmp(question->topics[i], topic) == 0;
    }
    return asked;
}

bool eco_call_tell(eco_call *call, eco_finding finding, const char *format, ...) {
    eco_running *running = (eco_running *)call;
    if (!running->question || !finding.topic || !finding.subject || !finding.verdict ||
        !finding.rule || finding.position >= call->batch.count) {
        return eco_running_misuse(running, "may give a finding only in `explain`, and with a "
                                           "topic, subject, verdict, rule and position");
    }
    if (!eco_call_asks(call, finding.topic)) {
        return true;
    }
    va_list arguments;
    va_start(arguments, format);
    finding.reason = eco_arena_vformat(call->scratch, format, arguments);
    va_end(arguments);
    if (eco_arena_failed(call->scratch)) {
        return false;
    }
    const eco_node *node = running->node;
    finding.stage = node->use.name;
    finding.layer = node->output_count > 0 ? node->outputs[0]->layer.name : "";
    running->question->hear(running->question->context, &finding);
    return true;
}

bool eco_call_example(const eco_call *call, const double *shortfalls, eco_finding *finding) {
    const uint8_t *first = memchr(finding->mask, 1, call->batch.count);
    if (!first) {
        return false;
    }
    size_t best = (size_t)(first - finding->mask);
    double least = shortfalls ? shortfalls[best] : 0;
    for (size_t i = best; shortfalls && i < call->batch.count; i++) {
        if (__builtin_expect(shortfalls[i] < least && finding->mask[i], 0)) {
            least = shortfalls[i];
            best = i;
        }
    }
    finding->position = best;
    finding->shortfall = least;
    return true;
}

const char *eco_call_input_name(eco_call *call, int input) {
    const eco_version *source = (const eco_version *)eco_call_layer(call, input);
    if (!source) {
        return "nothing";
    }
    const char *name = source->layer.name;
    const eco_plan *plan = ((const eco_running *)call)->worker->request->plan;
    const char *full = eco_plan_find(plan, name) == source
                           ? NULL
                           : eco_arena_format(call->scratch, "%s@%s", name, source->node->use.name);
    return full ? full : name;
}

const char *eco_call_figure(eco_call *call, double value, double limit) {
    for (int digits = FEWEST_DIGITS;; digits++) {
        const char *text = eco_arena_format(call->scratch, "%.*g", digits, value);
        const char *other = eco_arena_format(call->scratch, "%.*g", digits, limit);
        if (!text || !other) {
            return "";
        }
        if (value == limit || digits == MOST_DIGITS || strcmp(text, other) != 0) {
            return text;
        }
    }
}

static bool ask_step(eco_frame *frame, const eco_node *node, const eco_question *question) {
    eco_worker *worker = frame->worker;
    const void **inputs = ECO_CLEAR(worker->values, const void *, node->input_count);
    void **outputs = ECO_CLEAR(worker->values, void *, node->output_count);
    if (!inputs || !outputs) {
        return eco_worker_starved(worker);
    }
    for (size_t i = 0; i < node->output_count && !worker->request->failed; i++) {
        if (eco_value_size(node->outputs[i]->layer.type) > 0) {
            outputs[i] = (void *)eco_frame_pull(frame, node->outputs[i]);
        }
    }
    eco_running running;
    eco_running_begin(&running, worker, node);
    running.frame = running.margined = frame;
    running.question = question;
    running.call.batch = frame->batch;
    running.call.in = inputs;
    running.call.out = outputs;
    return !worker->request->failed && eco_running_gather(&running) &&
           eco_running_explain(&running);
}

/* The positions are one frame, which charts all the ground between them. */
static bool check_regions(eco_worker *worker, const eco_batch *batch) {
    eco_area bounds = eco_batch_bounds(batch);
    bounds.width = fmax(bounds.width, 1);
    bounds.depth = fmax(bounds.depth, 1);
    return !worker->request->plan->charts || eco_check_squares_in(worker, bounds);
}

static void ask_steps(eco_worker *worker, const eco_question *question) {
    const eco_plan *plan = worker->request->plan;
    eco_frame frame = {worker, question->batch};
    bool sound = check_regions(worker, &frame.batch) && eco_frame_open(&frame) &&
                 eco_frame_spell_out(&frame);
    for (size_t i = 0; sound && i < plan->node_count; i++) {
        const eco_node *node = plan->nodes[i];
        bool drawn = node->output_count > 0 && node->outputs[0]->layer.drawn;
        if (node->stage->explain && !drawn) {
            sound = ask_step(&frame, node, question) &&
                    eco_request_progress(worker->request, "reasons",
                                         (double)(i + 1) / (double)plan->node_count);
        }
    }
}

bool eco_world_explain(eco_world *world, const eco_question *question,
                       const eco_listener *listener) {
    listener = eco_listener_or_none(listener);
    if (question->batch.count < 1 || question->batch.count > ECO_MAX_EXPLAINED) {
        return eco_error(listener->report, ECO_NOWHERE,
                         "from 1 to %d positions can be explained at a time", ECO_MAX_EXPLAINED);
    }
    if (!eco_check_batch(&question->batch, listener->report)) {
        return false;
    }
    eco_request request;
    if (eco_request_begin(&request, world, &world->plan, listener)) {
        ask_steps(request.worker, question);
    }
    return eco_request_end(&request);
}
