package dev.lockstep.expressions.internal.text;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.TextForm;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Fills in the template of {@code format}. */
public final class FormatTemplate {
    private static final Pattern PLACEHOLDER = Pattern.compile(
            "%(?:%|(?:(?<position>\\d++)\\$)?(?<left>-*+)(?:(?<width>\\d++)|(?<star>\\*)(?:(?<widthPosition>\\d++)\\$)?)?(?<type>.?))",
            Pattern.DOTALL);

    private final List<@Nullable String> values;
    private int next;

    private FormatTemplate(List<@Nullable String> values) {
        this.values = values;
    }

    public static String fill(String template, List<@Nullable String> values) {
        FormatTemplate placeholders = new FormatTemplate(values);
        Matcher match = PLACEHOLDER.matcher(template);
        StringBuilder text = new StringBuilder();
        while (match.find()) {
            match.appendReplacement(text, "");
            text.append(match.group("type") == null ? "%" : placeholders.replacement(match));
            Texts.checkLength(text.length());
        }
        return match.appendTail(text).toString();
    }

    private String replacement(Matcher match) {
        long width = width(match);
        String value = take(match.group("position"));
        String text = switch (match.group("type")) {
            case "s" -> requireNonNullElse(value, "");
            case "L" -> Quoting.literal(value);
            case "I" ->
                Quoting.name(Optional.ofNullable(value).orElseThrow(() -> invalid("a null is no SQL identifier")));
            default -> throw invalid("there is no placeholder " + match.group() + "; write %% for a percent sign");
        };
        String blanks = " ".repeat(Texts.checkLength(Math.max(0, Math.abs(width) - Texts.length(text))));
        return width < 0 || !match.group("left").isEmpty() ? text + blanks : blanks + text;
    }

    private long width(Matcher match) {
        String digits = match.group("star") == null ? match.group("width") : take(match.group("widthPosition"));
        return digits == null ? 0 : integer(digits);
    }

    private @Nullable String take(@Nullable String position) {
        int index = position == null ? next : integer(position) - 1;
        if (index < 0 || index >= values.size()) {
            throw invalid("there is no argument " + (index + 1));
        }
        next = index + 1;
        return values.get(index);
    }

    private static int integer(String digits) {
        return ((Long) TextForm.parse(Kind.INTEGER, digits)).intValue();
    }

    private static LockstepException invalid(String reason) {
        return ErrorCode.VALUE_INVALID.error("invalid call of format(): " + reason);
    }
}
