package dev.lockstep.benchmarks;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.lockstep.benchmarks.Contest.Dropouts;
import dev.lockstep.benchmarks.Contest.Entrant;
import dev.lockstep.benchmarks.engine.Engine;
import dev.lockstep.benchmarks.engine.FlinkEngine;
import dev.lockstep.benchmarks.topics.Broker;
import dev.lockstep.benchmarks.topics.TopicEngine;
import dev.lockstep.benchmarks.topics.TopicLatency;
import dev.lockstep.benchmarks.workload.Changelog;
import dev.lockstep.benchmarks.workload.Input;
import dev.lockstep.benchmarks.workload.Inputs;
import dev.lockstep.benchmarks.workload.Query;
import dev.lockstep.benchmarks.workload.TpchQueries;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** The Flink job beside the embedded engine and Flink SQL, how it divides its work and state, and what checkpoints add to latency. */
record ScaleOutTrial(Bench bench) {
    private static final List<Integer> PARALLELISMS = List.of(1, 2, 4);
    private static final Duration BACKLOG_CHECKPOINTS = Duration.ofSeconds(10);
    private static final List<Duration> LIVE_CHECKPOINTS = List.of(Duration.ofMillis(200), Duration.ofSeconds(1));

    /** Every event goes through a broker, twice for some, so the trial takes a smaller input than the others. */
    private static final double SCALE = 0.5;

    /** A line of {@code subtasks.txt}. */
    private record Subtask(String operator, double cpuSeconds, double stateMegabytes) {
        static Subtask parse(String line) {
            String[] fields = line.split("\t", -1);
            return new Subtask(fields[0], Long.parseLong(fields[1]) / 1e9, Long.parseLong(fields[2]) / 1e6);
        }
    }

    List<Finding> hold() throws IOException {
        List<Finding> findings = new ArrayList<>();
        Changelog changelog = new Changelog(SCALE * bench.scaleFactor(), bench.seed(), Bench.ROWS_PER_TRANSACTION);
        for (Query query : List.of(TpchQueries.Q1, TpchQueries.Q3)) {
            Inputs inputs = bench.passingInputs(changelog, query);
            try (Broker broker = new Broker()) {
                findings.addAll(backlog(query, inputs, broker));
                if (query.equals(TpchQueries.Q1)) {
                    findings.addAll(latency(query, inputs.whole(), broker));
                }
            }
            bench.dropPassingInputs();
        }
        return findings;
    }

    private TopicEngine runner(int parallelism, Duration checkpoints, Broker broker) throws IOException {
        List<String> options = new ArrayList<>(bench.flinkJvmOptions());
        options.addAll(List.of("-cp", bench.classPathOf("runner")));
        return TopicEngine.runner(
                parallelism, checkpoints, options, bench.lockstep().meter(), broker);
    }

    private List<Finding> backlog(Query query, Inputs inputs, Broker broker) throws IOException {
        List<Engine> runners = new ArrayList<>();
        for (int parallelism : PARALLELISMS) {
            runners.add(runner(parallelism, BACKLOG_CHECKPOINTS, broker));
        }
        List<Engine> engines =
                new ArrayList<>(List.of(bench.lockstep(), TopicEngine.embedded(bench.lockstep(), broker)));
        engines.addAll(runners);
        engines.addAll(bench.flink(FlinkEngine.Backend.HASHMAP, List.of()));
        bench.contest().warmUp(query, Entrant.all(List.of(bench.lockstep()), inputs));
        bench.hold(query, Entrant.all(engines, inputs), Dropouts.FAIL);

        List<Finding> findings = new ArrayList<>();
        for (Engine runner : runners) {
            Map<String, List<Subtask>> operators =
                    Files.readAllLines(bench.contest().folderOf(runner, query).resolve("subtasks.txt")).stream()
                            .map(Subtask::parse)
                            .collect(Collectors.groupingBy(Subtask::operator, LinkedHashMap::new, Collectors.toList()));
            print(query.name() + ", " + runner.name(), operators);
            for (String serial : List.of("assemble", "publish")) {
                findings.add(Finding.noted(
                        "%s, %s: microseconds of %s for a transaction".formatted(query.name(), runner.name(), serial),
                        1e6
                                * requireNonNull(operators.get(serial)).get(0).cpuSeconds()
                                / (double) inputs.whole().transactions()));
            }
        }
        return findings;
    }

    private void print(String title, Map<String, List<Subtask>> operators) {
        bench.out().printf("%n%-30s%32s%32s%n", title, "CPU seconds by subtask", "MB of state by subtask");
        operators.forEach((operator, subtasks) -> bench.out()
                .printf(
                        "  %-28s%32s%32s%n",
                        operator, cells(subtasks, Subtask::cpuSeconds), cells(subtasks, Subtask::stateMegabytes)));
    }

    private static String cells(List<Subtask> subtasks, ToDoubleFunction<Subtask> measure) {
        return subtasks.stream()
                .map(subtask -> String.format(Locale.ROOT, "%8.1f", measure.applyAsDouble(subtask)))
                .collect(joining());
    }

    private List<Finding> latency(Query query, Input input, Broker broker) throws IOException {
        Map<String, TopicEngine> engines = new LinkedHashMap<>();
        engines.put("the embedded engine", TopicEngine.embedded(bench.lockstep(), broker));
        for (Duration interval : LIVE_CHECKPOINTS) {
            engines.put("runner-2 with checkpoints every " + interval.toMillis() + " ms", runner(2, interval, broker));
        }
        int transactions = (int) Math.min(bench.scaled(3_000), (input.transactions() - 1) / 2);
        List<Finding> findings = new ArrayList<>();
        for (Map.Entry<String, TopicEngine> engine : engines.entrySet()) {
            bench.progress().println("latency between topics: " + engine.getKey());
            TopicLatency latency =
                    TopicLatency.of(engine.getValue(), query, input, transactions, bench.newFolder("topic-latency"));
            findings.add(Finding.noted("topic to topic, median ms: " + engine.getKey(), latency.medianMillis()));
            findings.add(Finding.noted("topic to topic, p99 ms: " + engine.getKey(), latency.p99Millis()));
        }
        return findings;
    }
}
