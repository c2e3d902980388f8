package dev.lockstep.benchmarks;

import java.util.List;
import java.util.Locale;

/** Draws the findings that have a bound as bars, each scaled so that its bound falls on one line. */
final class Chart {
    private static final int LABELS_WIDTH = 520;
    private static final int BOUND_WIDTH = 140;
    private static final int ROW_HEIGHT = 26;
    private static final double LONGEST_BAR = 2.2;

    private Chart() {}

    static String svgOf(List<Finding> findings) {
        List<Finding> bounded = findings.stream()
                .filter(finding -> finding.bound() != Finding.Bound.NONE && Double.isFinite(finding.figure()))
                .toList();
        int height = ROW_HEIGHT * (bounded.size() + 1);
        StringBuilder svg = new StringBuilder("""
                <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" font-family="sans-serif" font-size="13">
                <rect width="%1$d" height="%2$d" fill="white"/>
                """.formatted(LABELS_WIDTH + 3 * BOUND_WIDTH + 60, height));
        for (int row = 0; row < bounded.size(); row++) {
            svg.append(bar(bounded.get(row), ROW_HEIGHT * (row + 1)));
        }
        return svg + """
                <line x1="%1$d" x2="%1$d" y1="20" y2="%2$d" stroke="#222" stroke-dasharray="3"/>
                <text x="%1$d" y="14" text-anchor="middle">target</text>
                </svg>
                """.formatted(LABELS_WIDTH + BOUND_WIDTH, height);
    }

    private static String bar(Finding finding, int top) {
        long width = Math.round(BOUND_WIDTH * Math.max(0, Math.min(finding.figure() / finding.target(), LONGEST_BAR)));
        return String.format(
                Locale.ROOT,
                """
                <text x="%d" y="%d" text-anchor="end">%s</text>
                <rect x="%d" y="%d" width="%d" height="18" fill="%s"/>
                <text x="%d" y="%2$d">%.2f (%s %.2f)</text>
                """,
                LABELS_WIDTH - 8,
                top + 14,
                finding.measure(),
                LABELS_WIDTH,
                top,
                width,
                finding.isMet() ? "#2a7f62" : "#c4552d",
                LABELS_WIDTH + Math.max(width, BOUND_WIDTH) + 6,
                finding.figure(),
                finding.bound() == Finding.Bound.AT_LEAST ? "at least" : "at most",
                finding.target());
    }
}
