# The hooks of fish. __troupe names the staged command, and __troupe_osc is the
# start of a marker.

function __troupe_mark
    printf '\e]%s;%s\a' $__troupe_osc $argv[1] >/dev/tty
end

# Emptying the staged file keeps it from running twice, and its secrets off the disk.
function __troupe_begin
    set -l last $status
    true >$__troupe
    set -g __troupe_id $argv[1]
    printf %s $argv[2]
    __troupe_mark "S;$__troupe_id"
    return $last
end

# The event comes after an interrupt too.
function __troupe_end --on-event fish_postexec
    set -l last $status
    if set -q __troupe_id
        __troupe_mark "E;$__troupe_id;$last"
        set -e __troupe_id
    end
    # A command may have changed the prompt.
    if not functions fish_prompt | string match -q '*__troupe_prompt*'
        functions -e __troupe_prompt
        functions -c fish_prompt __troupe_prompt
        function fish_prompt
            printf '%s\e]%s;P;fish\a' "$(__troupe_prompt)" $__troupe_osc
        end
    end
end

set -e __troupe_id
__troupe_mark A
__troupe_end
true
