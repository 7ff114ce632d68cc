//! The crate's files, and its top-level modules, import each other without a cycle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::{self, Visit};

/// A module's path from the crate's root.
type Module = Vec<String>;
type Graph = BTreeMap<Module, BTreeSet<Module>>;

fn parse_folder(folder: &Path, module: &[String], files: &mut BTreeMap<Module, syn::File>) {
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let child = [module, &[name.into()]].concat();
        if path.is_dir() {
            parse_folder(&path, &child, files);
        } else if path.extension().is_some_and(|extension| extension == "rs") && name != "lib" {
            let file = syn::parse_file(&std::fs::read_to_string(&path).unwrap()).unwrap();
            files.insert(if name == "mod" { module.into() } else { child }, file);
        }
    }
}

/// Collects every path that a file names, from the crate's root.
struct Paths {
    module: Module,
    found: Vec<Vec<String>>,
}

impl Paths {
    fn add(&mut self, segments: &[String]) {
        let mut path = self.module.clone();
        for segment in segments {
            match segment.as_str() {
                "crate" => path.clear(),
                "super" => drop(path.pop()),
                "self" => {}
                _ => path.push(segment.clone()),
            }
        }
        self.found.push(path);
    }

    fn add_tree(&mut self, prefix: &[String], tree: &syn::UseTree) {
        let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        match tree {
            syn::UseTree::Path(path) => self.add_tree(&with(&path.ident), &path.tree),
            syn::UseTree::Name(name) => self.add(&with(&name.ident)),
            syn::UseTree::Rename(rename) => self.add(&with(&rename.ident)),
            syn::UseTree::Glob(_) => self.add(prefix),
            syn::UseTree::Group(group) => group.items.iter().for_each(|item| self.add_tree(prefix, item)),
        }
    }
}

impl Visit<'_> for Paths {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_tree(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.add(&path.segments.iter().map(|segment| segment.ident.to_string()).collect::<Vec<_>>());
        }
        visit::visit_path(self, path);
    }

    /// `pub(in path)` imports nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        self.module.push(item.ident.to_string());
        visit::visit_item_mod(self, item);
        self.module.pop();
    }
}

/// Which modules import which, counting only the first `depth` names of each.
fn imports(depth: usize) -> Graph {
    let mut files = BTreeMap::new();
    parse_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[], &mut files);
    let shortened = |module: &[String]| module[..module.len().min(depth)].to_vec();
    let mut graph = Graph::new();
    for (module, file) in &files {
        let mut paths = Paths { module: module.clone(), found: Vec::new() };
        paths.visit_file(file);
        for path in paths.found {
            let imported = files.keys().filter(|file| path.starts_with(file)).max_by_key(|file| file.len());
            if let Some(imported) = imported.filter(|imported| shortened(imported) != shortened(module)) {
                graph.entry(shortened(module)).or_default().insert(shortened(imported));
            }
        }
    }
    graph
}

/// Takes away the modules that import nothing that is left, until only cycles and their importers remain.
fn cycles(mut graph: Graph) -> Graph {
    loop {
        let left: BTreeSet<Module> = graph.keys().cloned().collect();
        graph.retain(|_, imported| {
            imported.retain(|module| left.contains(module));
            !imported.is_empty()
        });
        if graph.len() == left.len() {
            return graph;
        }
    }
}

#[test]
fn no_import_forms_a_cycle() {
    for depth in [1, usize::MAX] {
        assert_eq!(cycles(imports(depth)), Graph::new());
    }
}

#[test]
fn a_part_that_imported_the_session_would_be_caught() {
    let mut graph = imports(1);
    graph.get_mut(&vec!["output".to_owned()]).unwrap().insert(vec!["session".into()]);
    assert!(!cycles(graph).is_empty());
}
