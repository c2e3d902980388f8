package dev.lockstep.benchmarks;

import dev.lockstep.benchmarks.engine.Engine;
import dev.lockstep.benchmarks.engine.FlinkEngine;
import dev.lockstep.benchmarks.engine.GnuTime;
import dev.lockstep.benchmarks.engine.LockstepEngine;
import dev.lockstep.benchmarks.engine.Meter;
import dev.lockstep.benchmarks.workload.Changelog;
import dev.lockstep.benchmarks.workload.Inputs;
import dev.lockstep.benchmarks.workload.Query;
import dev.lockstep.benchmarks.workload.TpchQueries;
import java.io.File;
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
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code bin/bench}: turns the options into engines and inputs, and prints each query's standings. */
@Command(
        name = "bench",
        sortOptions = false,
        sortSynopsis = false,
        usageHelpWidth = 100,
        description = {
            "Runs Lockstep and Flink SQL on the same TPC-H changelog, checks that their results agree, and prints"
                    + " events per CPU second, events per wall second, peak memory and the ratios.",
            ""
        },
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {"0:Measured.", "1:An engine failed, or the results disagree.", "2:The call is refused."})
public final class BenchCommand implements Callable<Integer> {
    private static final int ROWS_PER_TRANSACTION = 4;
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
    double scaleFactor = 0.2;

    @Option(
            names = {"-q", "--query"},
            paramLabel = "NAME",
            split = ",",
            completionCandidates = QueryNames.class,
            description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
    List<String> queryNames = TpchQueries.ALL.stream().map(Query::name).toList();

    @Option(
            names = {"-e", "--engine"},
            paramLabel = "NAME",
            split = ",",
            description = "lockstep or flink. Default: both. Flink runs with mini-batch off and on.")
    List<Product> products = List.of(Product.values());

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
        Changelog changelog = new Changelog(scaleFactor, seed, ROWS_PER_TRANSACTION);
        Contest contest = new Contest(engines(), repeats, work.resolve("runs"), progress);
        out.printf(
                "TPC-H at scale factor %s, seed %d, %d rows a transaction; median of %d; %d cores, Java %s%n",
                scaleFactor,
                seed,
                ROWS_PER_TRANSACTION,
                repeats,
                Runtime.getRuntime().availableProcessors(),
                Runtime.version());
        out.println("Rates are net of start-up unless they say gross.");
        for (Query query : queries) {
            progress.printf("%s: preparing the input under %s%n", query.name(), work);
            Inputs inputs = Inputs.prepare(changelog, query.tables(), work.resolve("inputs"));
            if (query.equals(queries.get(0))) {
                contest.warmUp(query, inputs);
            }
            out.printf("%n%s", Report.of(contest.hold(query, inputs)));
        }
    }

    private List<Engine> engines() throws IOException {
        Meter meter = new GnuTime(gnuTime);
        List<Engine> engines = new ArrayList<>();
        if (products.contains(Product.LOCKSTEP)) {
            engines.add(new LockstepEngine(lockstep, meter));
        }
        if (products.contains(Product.FLINK)) {
            List<String> jvmOptions = new ArrayList<>(flinkJvmOptions);
            jvmOptions.addAll(List.of("-cp", flinkClassPath()));
            for (FlinkEngine.Mode mode : FlinkEngine.Mode.values()) {
                engines.add(new FlinkEngine(mode, jvmOptions, meter));
            }
        }
        return engines;
    }

    private String flinkClassPath() throws IOException {
        Path target = home.resolve("benchmarks/flink/target/quick");
        return target.resolve("classes") + File.pathSeparator + Files.readString(target.resolve("classpath.txt"));
    }

    private Query query(String name) {
        return TpchQueries.ALL.stream()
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
            return TpchQueries.ALL.stream().map(Query::name).iterator();
        }
    }
}
