// harness.c for waveforms and Print. top.cc is the Harness of harness.py, through CXXRTL.
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <string>

#include "top.cc"
#ifdef WAVEFORMS
#include <cxxrtl/cxxrtl_vcd.h>
#endif

#ifdef _WIN32
#define EXPORT extern "C" __declspec(dllexport)
#else
#define EXPORT extern "C" __attribute__((visibility("default")))
#endif

namespace {

// CXXRTL picks either type for a port.
template <size_t N> cxxrtl::value<N> &now(cxxrtl::value<N> &port) { return port; }
template <size_t N> cxxrtl::value<N> &now(cxxrtl::wire<N> &port) { return port.curr; }
template <class Port> uint32_t get(Port &port) { return now(port).data[0]; }

// A unit's Print and Assert. CXXRTL would mix them into the program's output, and carry on.
struct Effects : cxxrtl::performer {
    std::string failure; // the first one

    void on_print(const cxxrtl::lazy_fmt &text, const cxxrtl::metadata_map &) override {
        std::fputs(text().c_str(), stderr);
    }

    void on_check(cxxrtl::flavor kind, bool holds, const cxxrtl::lazy_fmt &text,
                  const cxxrtl::metadata_map &attributes) override {
        if (holds || kind == cxxrtl::flavor::COVER || !failure.empty())
            return;
        failure = attributes.at("src").as_string();
        failure += kind == cxxrtl::flavor::ASSERT ? ": Assertion violated" : ": Assumption violated";
        if (std::string message = text(); !message.empty())
            failure += ": " + message;
    }
};

struct Simulation {
    cxxrtl_design::p_top top;
    Effects effects;
    uint32_t *ram;
    uint64_t cycle = 0;
    bool settles_at_once; // no signal feeds back, so one evaluation a cycle is enough
#ifdef WAVEFORMS
    cxxrtl::vcd_writer vcd;
#endif

    void trace(unsigned half) {
#ifdef WAVEFORMS
        top.debug_eval();
        vcd.sample(CLOCK_NS * cycle + CLOCK_NS / 2 * half);
#else
        (void)half;
#endif
    }

    // One clock cycle. Returns whether it left something in the report.
    bool tick(void *report) {
        if (settles_at_once) {
            top.prev_p_clk.set(false);
            top.p_clk.set(true);
            top.eval(&effects);
        } else {
            if (cycle) {
                top.step(&effects);
                trace(0);
            }
            top.p_clk.set(false);
            top.step(&effects);
            trace(1);
        }

        uint32_t fetched = get(top.p_fetch__index), read_data = get(top.p_read__data);
        uint32_t fetch_word = ram[fetched], next_word = ram[(fetched + 1) % RAM_WORDS];
        if (get(top.p_data__request)) {
            uint32_t &word = ram[get(top.p_data__index)], mask = 0;
            for (unsigned lane = 0; lane < 4; lane++)
                mask |= (get(top.p_write__lanes) >> lane & 1) * (0xFFu << 8 * lane);
            read_data = word;
            word = (word & ~mask) | (get(top.p_write__data) & mask);
        }
        bool attention = get(top.p_attention);
        if (attention)
            std::memcpy(report, now(top.p_report).data, sizeof now(top.p_report).data);

        if (settles_at_once) {
            top.commit();
        } else {
            top.p_clk.set(true);
            top.step(&effects);
        }
        top.p_fetch__word.set(fetch_word);
        top.p_next__word.set(next_word);
        top.p_read__data.set(read_data);
        cycle++;
        return attention;
    }
};

} // namespace

EXPORT Simulation *pq_create(uint32_t *ram) {
    auto *simulation = new Simulation();
    simulation->ram = ram;
    simulation->settles_at_once = simulation->top.eval(&simulation->effects);
    simulation->top.commit();
#ifdef WAVEFORMS
    cxxrtl::debug_items items;
    simulation->top.debug_info(&items, nullptr, "top ");
    simulation->vcd.timescale(1, "ns");
    simulation->vcd.add_without_memories(items);
    simulation->settles_at_once = false; // a waveform shows both halves of the clock
#endif
    return simulation;
}

EXPORT void pq_destroy(Simulation *simulation) { delete simulation; }

// Runs for at most `cycles`. Returns true straight after one that needs attention or fails.
EXPORT bool pq_run(Simulation *simulation, uint32_t cycles, const void *controls, void *report) {
    auto &port = simulation->top.p_controls.data;
    std::memcpy(port, controls, sizeof port);
    while (cycles--)
        if (simulation->tick(report) || !simulation->effects.failure.empty())
            return true;
    return false;
}

// The message of the Assert that failed, or "".
EXPORT const char *pq_failure(Simulation *simulation) { return simulation->effects.failure.c_str(); }

#ifdef WAVEFORMS
// The waveform text since the last call. Python writes it, since it can open any path.
EXPORT const char *pq_waveform(Simulation *simulation) {
    static thread_local std::string text;
    text.clear();
    text.swap(simulation->vcd.buffer);
    return text.c_str();
}
#endif
