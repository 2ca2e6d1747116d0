"""Asks each real shell to complete a command, an option and an option's value."""

import subprocess
import unittest

CASES = {"shaderprobe hea": "heatmap", "shaderprobe why --pix": "--pixel",
         "shaderprobe heatmap --metric inst": "instructions"}

BASH = """source <(shaderprobe --completion)
COMP_WORDS=($1)
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
_shaderprobe
echo "${COMPREPLY[@]}"
"""

# Zsh completes only at a terminal, so this types the line, a tab and a key that prints the result.
ZSH = r"""zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell 'autoload -U compinit; compinit -u -D; source <(shaderprobe --zsh-completion)'
zpty -w shell 'show() { print "\n""got:$BUFFER:""end"; exit }; zle -N show; bindkey "^T" show'
zpty -w shell 'print set""up'
zpty -r shell seen '*setup*'
zpty -w -n shell "$1"$'\t\C-T'
zpty -r shell seen '*:end*'
line=(${=${${seen##*got:}%:end*}})
print -r -- $line[-1]
"""

FISH = "shaderprobe --fish-completion | source; complete -C $argv[1] | cut -f1"


class Completion(unittest.TestCase):
    def check(self, command):
        for typed, expected in CASES.items():
            printed = subprocess.check_output([*command, typed], text=True, timeout=120)
            self.assertEqual(printed.split(), [expected], typed)

    def test_bash(self):
        self.check(["bash", "-c", BASH, "bash"])

    def test_zsh(self):
        self.check(["zsh", "-f", "-c", ZSH, "zsh"])

    def test_fish(self):
        self.check(["fish", "--no-config", "-c", FISH])


if __name__ == "__main__":
    unittest.main()
