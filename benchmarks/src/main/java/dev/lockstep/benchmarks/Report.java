package dev.lockstep.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleBinaryOperator;
import java.util.function.ToDoubleFunction;

/** Lays out one query's standings: a line for each measure, a column for each engine, and then the ratio. */
final class Report {
    private static final List<Measure> COMPARED = List.of(
            new Measure("events per CPU second", Score::eventsPerCpuSecond, Math::max),
            new Measure("events per wall second", Score::eventsPerWallSecond, Math::max),
            new Measure("peak memory, MiB", Score::peakMebibytes, Math::min),
            new Measure("gross events per CPU second", Score::grossEventsPerCpuSecond, Math::max),
            new Measure("gross events per wall second", Score::grossEventsPerWallSecond, Math::max));

    private final List<Score> scores;
    private final List<Score> peers;
    private final List<Score> subjects;
    private final StringBuilder text = new StringBuilder();

    private record Measure(String label, ToDoubleFunction<Score> value, DoubleBinaryOperator better) {}

    private Report(List<Score> scores) {
        this.scores = scores;
        this.peers = scores.stream().filter(Score::isPeer).toList();
        this.subjects = peers.isEmpty()
                ? List.of()
                : scores.stream().filter(score -> !score.isPeer()).toList();
    }

    static String of(Standings standings) {
        Report report = new Report(standings.scores());
        report.addHeading(standings);
        COMPARED.forEach(report::addCompared);
        report.addSeconds("gross CPU seconds", score -> score.gross().cpuSeconds());
        report.addSeconds("gross wall seconds", score -> score.gross().wallSeconds());
        report.addSeconds("start-up CPU seconds", score -> score.startUp().cpuSeconds());
        report.addSeconds("start-up wall seconds", score -> score.startUp().wallSeconds());
        return report.text.toString();
    }

    private void addHeading(Standings standings) {
        text.append(String.format(
                Locale.ROOT,
                "%s: %,d events in %,d transactions; %,d result rows, %s\n",
                standings.query(),
                standings.input().events(),
                standings.input().transactions(),
                standings.resultRows(),
                scores.size() > 1 ? "the same in every run" : "compared with no other engine"));
        List<String> cells = new ArrayList<>(scores.stream().map(Score::engine).toList());
        subjects.forEach(subject -> cells.add("ratio to best"));
        addLine("", cells);
    }

    /** The peer's better mode is chosen for each measure anew. */
    private void addCompared(Measure measure) {
        List<String> cells = cells("%,.0f", measure.value());
        double best = peers.stream()
                .mapToDouble(measure.value())
                .reduce(measure.better())
                .orElse(Double.NaN);
        subjects.forEach(subject -> cells.add(number("%.2fx", measure.value().applyAsDouble(subject) / best)));
        addLine(measure.label(), cells);
    }

    private void addSeconds(String label, ToDoubleFunction<Score> seconds) {
        addLine(label, cells("%.2f", seconds));
    }

    private List<String> cells(String format, ToDoubleFunction<Score> value) {
        List<String> cells = new ArrayList<>();
        scores.forEach(score -> cells.add(number(format, value.applyAsDouble(score))));
        return cells;
    }

    private void addLine(String label, List<String> cells) {
        text.append("  %-28s".formatted(label));
        cells.forEach(cell -> text.append("%18s".formatted(cell)));
        text.append('\n');
    }

    private static String number(String format, double value) {
        return Double.isFinite(value) ? String.format(Locale.ROOT, format, value) : "too short";
    }
}
