package dev.lockstep.benchmarks;

import dev.lockstep.benchmarks.engine.Engine;
import dev.lockstep.benchmarks.engine.GnuTime;
import dev.lockstep.benchmarks.engine.LockstepEngine;
import dev.lockstep.benchmarks.workload.NexmarkQueries;
import dev.lockstep.benchmarks.workload.OtherTpchQueries;
import dev.lockstep.benchmarks.workload.Query;
import dev.lockstep.benchmarks.workload.TpchQueries;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code bin/bench}: turns the options into engines and inputs, runs the trials, and prints their findings. */
@Command(
        name = "bench",
        sortOptions = false,
        sortSynopsis = false,
        usageHelpWidth = 100,
        description = {
            "Measures Lockstep beside Flink SQL, Debezium and itself, checks the results, and prints each ratio with its target.",
            ""
        },
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {"0:Measured.", "1:An engine failed, or the results disagree.", "2:The call is refused."})
public final class BenchCommand implements Callable<Integer> {
    private static final List<Query> QUERIES = Stream.of(TpchQueries.HEADLINE, OtherTpchQueries.ALL, NexmarkQueries.ALL)
            .flatMap(List::stream)
            .toList();
    // Below this TPC-H has no supplier, and its generator divides by zero.
    private static final double SMALLEST_SCALE_FACTOR = 0.0001;

    /** The project's folder, as the launcher passes it. */
    private final Path home = Path.of(System.getProperty("lockstep.home", ""));

    enum Product {
        LOCKSTEP,
        FLINK
    }

    @Option(
            names = {"-s", "--scale-factor"},
            paramLabel = "SF",
            description = "TPC-H scale factor. Default: ${DEFAULT-VALUE}, which writes about 4 GB of input.")
    double scaleFactor = Bench.USUAL_SCALE_FACTOR;

    @Option(
            names = {"-t", "--trial"},
            paramLabel = "NAME",
            split = ",",
            description = "Any of ${COMPLETION-CANDIDATES}. Default: all, unless --query or --engine is given.")
    List<Trial> trials = List.of();

    @Option(
            names = {"-q", "--query"},
            paramLabel = "NAME",
            split = ",",
            completionCandidates = QueryNames.class,
            description =
                    "Compares the engines on any of ${COMPLETION-CANDIDATES}. Default with --engine: the first three.")
    List<String> queryNames = List.of();

    @Option(
            names = {"-e", "--engine"},
            paramLabel = "NAME",
            split = ",",
            description =
                    "Runs queries on lockstep or flink. Default with --query: both. Flink runs with mini-batch off and on.")
    List<Product> products = List.of();

    @Option(
            names = {"-r", "--repeats"},
            paramLabel = "N",
            description = "Runs of each job; the median counts. Default: ${DEFAULT-VALUE}.")
    int repeats = 1;

    @Option(
            names = {"-w", "--work"},
            paramLabel = "DIR",
            description = "Keeps the inputs, which later runs reuse, and the latest SQL, logs and stores."
                    + " Default: benchmarks/target/work.")
    Path work = home.resolve("benchmarks/target/work");

    @Option(
            names = "--seed",
            paramLabel = "N",
            description = "Picks the updates and deletes. Default: ${DEFAULT-VALUE}.")
    long seed = 1;

    @Option(names = "--lockstep", paramLabel = "FILE", description = "The command to measure. Default: bin/lockstep.")
    String lockstep = home.resolve("bin/lockstep").toString();

    @Option(
            names = "--flink-jvm",
            paramLabel = "OPTION",
            split = ",",
            description = "Replaces the options of Flink's JVM. Default: ${DEFAULT-VALUE}.")
    List<String> flinkJvmOptions = List.of("-Xmx4g", "-XX:+UseSerialGC");

    @Option(names = "--time", paramLabel = "FILE", description = "GNU time. Default: ${DEFAULT-VALUE}.")
    String gnuTime = "/usr/bin/time";

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Prints this help.")
    boolean help;

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    CommandSpec spec;

    public static void main(String[] arguments) {
        System.exit(commandLine().execute(arguments));
    }

    static CommandLine commandLine() {
        return new CommandLine(new BenchCommand()).setCaseInsensitiveEnumValuesAllowed(true);
    }

    @Override
    public Integer call() {
        if (!Double.isFinite(scaleFactor) || scaleFactor < SMALLEST_SCALE_FACTOR) {
            throw refusal("--scale-factor must be at least 0.0001");
        }
        if (repeats < 1) {
            throw refusal("--repeats must be at least 1");
        }
        List<Query> queries = queryNames.stream().distinct().map(this::query).toList();
        try {
            measure(queries, spec.commandLine().getOut(), spec.commandLine().getErr());
            return 0;
        } catch (IOException | UncheckedIOException e) {
            // The JDK's file errors name only the file, and leave the cause to their class.
            spec.commandLine().getErr().println(e instanceof FileSystemException ? e : e.getMessage());
            return 1;
        }
    }

    private void measure(List<Query> queries, PrintWriter out, PrintWriter progress) throws IOException {
        Bench bench = new Bench(
                scaleFactor,
                seed,
                repeats,
                home,
                work,
                new LockstepEngine(lockstep, new GnuTime(gnuTime)),
                flinkJvmOptions,
                out,
                progress);
        out.printf(
                "TPC-H at scale factor %s, seed %d, %d rows a transaction; median of %d; %d cores, Java %s%n",
                scaleFactor,
                seed,
                Bench.ROWS_PER_TRANSACTION,
                repeats,
                Runtime.getRuntime().availableProcessors(),
                Runtime.version());
        out.println("Rates are net of start-up unless they say gross.");
        boolean comparesQueries = !queries.isEmpty() || !products.isEmpty();
        if (comparesQueries) {
            new FlinkTrials(bench)
                    .hold(queries.isEmpty() ? TpchQueries.HEADLINE : queries, engines(bench), Contest.Dropouts.FAIL);
        }
        List<Finding> findings = new ArrayList<>();
        for (Trial trial : trials.isEmpty() && !comparesQueries ? List.of(Trial.values()) : trials) {
            findings.addAll(trial.hold(bench));
        }
        if (!findings.isEmpty()) {
            out.println();
            findings.forEach(finding -> out.println(finding.line()));
            Files.writeString(work.resolve("chart.svg"), Chart.svgOf(findings));
        }
    }

    private List<Engine> engines(Bench bench) throws IOException {
        return new FlinkTrials(bench)
                .bothEngines().stream()
                        .filter(engine -> products.isEmpty()
                                || products.contains(engine.isPeer() ? Product.FLINK : Product.LOCKSTEP))
                        .toList();
    }

    private Query query(String name) {
        return QUERIES.stream()
                .filter(query -> query.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() ->
                        refusal("No query is named " + name + ". Choose from " + String.join(", ", new QueryNames())));
    }

    private ParameterException refusal(String message) {
        return new ParameterException(spec.commandLine(), message);
    }

    static final class QueryNames implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return QUERIES.stream().map(Query::name).iterator();
        }
    }
}
