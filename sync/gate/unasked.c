#include "sync/gate/unasked.h"

#include <stddef.h>

static const char by_editor[] = "an editor or an agent runs what it says";

const struct gate_unasked_files gate_unasked_files[] = {
    { "it sets what wsfs hides", ".wsfsconfig" },
    { "git runs it as a hook",
      ".githooks .git-hooks .husky .huskyrc* husky.config.* .cargo-husky .vite-hooks "
      ".pre-commit-config.yaml .pre-commit-config.yml prek.toml lefthook.y*ml lefthook.json* "
      "lefthook.toml lefthook-local.y*ml lefthook-local.json* lefthook-local.toml "
      ".lefthook.y*ml .lefthook.json* .lefthook.toml .lefthook-local.y*ml .lefthook-local.json* "
      ".lefthook-local.toml .lefthook .lefthook-local hk.pkl hk.local.pkl hk.toml hk.y*ml "
      "hk.json .hkrc.pkl simple-git-hooks.* .simple-git-hooks.* .lintstagedrc* "
      "lint-staged.config.* .overcommit.yml captainhook.json grumphp.yml* rusty-hook.toml "
      ".rusty-hook.toml" },
    { "it changes what git runs or fetches", ".gitattributes .gitmodules" },
    { "direnv runs it", ".envrc .envrc.*" },
    { "a shell runs it on entering the directory",
      "mise.toml .mise.toml mise.*.toml .mise.*.toml .rtx*.toml .miserc.toml "
      ".config/miserc.toml .mise .config/mise mise/config*.toml flake.nix shell.nix devbox.json "
      "devenv*.nix devenv*.yaml .flox/env .rvmrc .autoenv*.zsh .shadowenv.d" },
    { by_editor,
      ".vscode *.code-workspace .idea .devcontainer .devcontainer.json .zed .helix .exrc .vimrc "
      ".gvimrc .nvimrc .nvim.lua .lazy.lua .lvimrc .dir-locals*.el .cargo/config "
      ".cargo/config.toml rust-toolchain rust-toolchain.toml" },
    { by_editor,
      ".claude .cursor .codex .gemini .mcp.json .lsp.json .github/hooks .github/extensions "
      ".github/copilot .github/mcp.json .github/lsp.json .opencode opencode.json* .qwen .pi "
      "crushrc .crushrc crush.json .crush.json .cline .clinerules/hooks .factory "
      ".augment/settings*.json .aider.conf.yml .windsurf/hooks.json .devin/*.json "
      ".agents/hooks* .agents/plugins* .agents/mcp_config.json .kiro/hooks .kiro/settings "
      ".kiro/agents .amazonq .amp .kilo kilo.json* .roo/mcp.json .junie/mcp" },
    { "CI runs it", ".github/workflows .github/actions .gitlab-ci.yml .circleci" },
    { GATE_BY_INSTALL,
      "binding.gyp .npmrc .npm-extension.* .corepack.env .pnpmfile.* pnpm-workspace.yaml "
      "package.yaml package.json5 .yarnrc .yarnrc.yml .env.yarn .yarn/releases .yarn/plugins "
      ".yarn/sdks bunfig.toml .mvn/extensions.xml .pdm-plugins .poetry/plugins" },
    { 0 },
};

const struct gate_unasked_keys gate_unasked_keys[] = {
    { "package.json", "scripts",
      "preinstall install postinstall preprepare prepare postprepare prepublish predependencies "
      "dependencies postdependencies pnpm:devPreinstall" },
    { "package.json", NULL,
      "simple-git-hooks lint-staged nano-staged husky gitHooks pre-commit precommit "
      "allowScripts trustedDependencies dependenciesMeta" },
    { "package.json", "pnpm",
      "allowBuilds onlyBuiltDependencies* neverBuiltDependencies configDependencies" },
    { "package.json", "config", "ghooks" },
    { "composer.json", "scripts", "pre-* post-* init command" },
    { "composer.json", "config", "allow-plugins" },
    { "composer.json", "extra", "hooks" },
    { 0 },
};

const char gate_command_settings[] =
    "hook.*.command core.fsmonitor filter.*.clean filter.*.smudge filter.*.process "
    "diff.*.textconv diff.*.command diff.external merge.*.driver core.editor core.pager "
    "pager.* sequence.editor core.sshcommand core.askpass credential.*helper gpg.*program "
    "interactive.difffilter trailer.*.cmd trailer.*.command";
