package dev.lockstep.expressions.internal.calendar;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.FormatSymbols;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A template of {@code to_char}, {@code to_date} or {@code to_timestamp}, such as {@code FMDD Mon YYYY}. */
public final class DateTemplate {
    /** The keywords. A longer one comes before any that is its prefix, so that it matches first. */
    private static final String KEYWORDS = """
            A\\.[DM]\\. AD AM B\\.C\\. BC CC DAY DDD DD DY D FF[1-6] FX HH24 HH12 HH IDDD ID IW IYYY IYY IY I J MI MM MONTH MON MS
            OF P\\.M\\. PM Q RM SSSSS SSSS SS TZH TZM TZ US WW W Y,YYY YYYY YYY YY Y""".replaceAll("\\s", "|");

    private static final Pattern ITEM = Pattern.compile(
            "(?<prefix>FM|fm|TM|tm)?+(?:(?<keyword>Month|Mon|Day|Dy|" + KEYWORDS + "|"
                    + KEYWORDS.toLowerCase(Locale.ROOT)
                    + ")(?<suffix>TH|th|SP)?|\"(?<quoted>(?:[^\"\\\\]++|\\\\.?)*+)\"?|(?:\\\\(?=\"))?(?<character>.)|$)",
            Pattern.DOTALL);
    private static final int MAX_LENGTH = 1000;

    /** One step of a template. */
    sealed interface Item {}

    /** A character that stands for itself. */
    record Verbatim(int character, boolean quoted) implements Item {}

    /**
     * A field.
     * @param name in capitals
     * @param prefix FM, TM or nothing
     * @param suffix TH, th or nothing
     */
    record Keyword(String name, String written, String prefix, String suffix) implements Item {
        boolean isTranslated() {
            return prefix.equals("TM")
                    && (FormatSymbols.MONTHS.contains(written) || FormatSymbols.DAYS.contains(written));
        }

        boolean isPadded() {
            return !prefix.equals("FM");
        }
    }

    private final List<Item> items = new ArrayList<>();

    public DateTemplate(String template) {
        if (template.length() > MAX_LENGTH) {
            throw ErrorCode.VALUE_INVALID.error(
                    "a template of more than " + MAX_LENGTH + " characters is not supported");
        }
        for (Matcher item = ITEM.matcher(template); item.find(); ) {
            if (item.group("keyword") != null) {
                String prefix = Objects.toString(item.group("prefix"), "").toUpperCase(Locale.ROOT);
                items.add(new Keyword(
                        item.group("keyword").toUpperCase(Locale.ROOT),
                        item.group("keyword"),
                        prefix,
                        Objects.toString(item.group("suffix"), "").replace("SP", "")));
            } else if (item.group("quoted") != null) {
                item.group("quoted")
                        .replaceAll("(?s)\\\\(.)", "$1")
                        .codePoints()
                        .forEach(character -> items.add(new Verbatim(character, true)));
            } else if (item.group("character") != null) {
                items.add(new Verbatim(item.group("character").codePointAt(0), false));
            }
        }
    }

    List<Item> items() {
        return items;
    }

    /** The keys of the {@link FormatSymbols} that it writes. */
    public Set<String> symbolKeys() {
        return items.stream()
                .flatMap(item ->
                        item instanceof Keyword key && key.isTranslated() ? Stream.of(key.written()) : Stream.empty())
                .collect(Collectors.toSet());
    }

    boolean has(Set<String> names) {
        return !keywords(names).isEmpty();
    }

    /** Fails if the template has one of these keywords. */
    void refuse(Set<String> names, String use) {
        if (has(names)) {
            throw unsupported(keywords(names).get(0), use);
        }
    }

    /** Fails if the template has two keywords of one group. */
    void refuseRepeats(List<Set<String>> groups) {
        for (Set<String> group : groups) {
            if (keywords(group).size() > 1) {
                throw unsupported(String.join(" together with ", keywords(group)), "reading");
            }
        }
    }

    private List<String> keywords(Set<String> names) {
        return items.stream()
                .filter(Keyword.class::isInstance)
                .map(item -> ((Keyword) item).name())
                .filter(names::contains)
                .toList();
    }

    private static LockstepException unsupported(String keywords, String use) {
        return ErrorCode.VALUE_INVALID.error(keywords + " is not supported in a template for " + use);
    }
}
