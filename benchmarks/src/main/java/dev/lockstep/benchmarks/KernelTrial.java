package dev.lockstep.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lockstep.benchmarks.engine.ChildProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Has JMH time the vector kernels beside their plain Java versions, on the JDK that runs the benchmark. */
record KernelTrial(Bench bench) {
    List<Finding> hold() throws IOException {
        Path folder = bench.newFolder("kernels");
        Path results = folder.resolve("jmh.json");
        ChildProcess.run(
                List.of(
                        ChildProcess.JAVA,
                        "-cp",
                        bench.classPathOf("kernels"),
                        "org.openjdk.jmh.Main",
                        "-foe",
                        "true",
                        "-rf",
                        "json",
                        "-rff",
                        results.toString()),
                folder,
                "jmh");
        Map<String, Double> speedUps = new TreeMap<>();
        for (JsonNode result : new ObjectMapper().readTree(results.toFile())) {
            String kernel = result.path("benchmark").asText().replaceFirst(".*\\.", "");
            double nanos = result.at("/primaryMetric/score").asDouble();
            speedUps.merge(
                    "kernel %s, %s%% true: vector speed over portable"
                            .formatted(kernel, result.at("/params/percentTrue").asText()),
                    result.at("/params/twin").asText().equals("vector") ? 1 / nanos : nanos,
                    (one, other) -> one * other);
        }
        return speedUps.entrySet().stream()
                .map(entry -> Finding.noted(entry.getKey(), entry.getValue()))
                .toList();
    }
}
