// Asks the installed LLVM 22 how a target legalises each simple value type.
//
//   g++ -O1 type_actions.cpp $(llvm-config-22 --cxxflags --ldflags --libs) -o type_actions
//   type_actions TRIPLE CPU [FEATURES]          one line per integer, float and fixed vector type:
//                                               TYPE ACTION TRANSFORM_TO REGISTER_TYPE COUNT
//   type_actions --describe TRIPLE CPU [FEATURES]   the same target as input for `bitdag regprops`
//   type_actions --extended TRIPLE CPU [FEATURES]   the lines for a sample of types that are not simple

#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include <map>

using namespace llvm;
using Lowering = TargetLoweringBase;

static const char *actionName(Lowering::LegalizeTypeAction Action) {
  switch (Action) {
  case Lowering::TypeLegal: return "legal";
  case Lowering::TypePromoteInteger: return "promote-integer";
  case Lowering::TypeExpandInteger: return "expand-integer";
  case Lowering::TypeSoftenFloat: return "soften-float";
  case Lowering::TypeExpandFloat: return "expand-float";
  case Lowering::TypePromoteFloat: return "promote-float";
  case Lowering::TypeSoftPromoteHalf: return "soft-promote-half";
  case Lowering::TypeScalarizeVector: return "scalarize";
  case Lowering::TypeSplitVector: return "split";
  case Lowering::TypeWidenVector: return "widen";
  default: return "other";
  }
}

static std::string name(EVT Type) { return Type.getEVTString(); }

static std::vector<MVT> simpleTypes() {
  std::vector<MVT> Types;
  append_range(Types, MVT::integer_valuetypes());
  append_range(Types, MVT::fp_valuetypes());
  append_range(Types, MVT::fixedlen_vector_valuetypes());
  return Types;
}

static std::vector<EVT> extendedTypes(LLVMContext &Context) {
  std::vector<EVT> Elements = {MVT::f16, MVT::bf16, MVT::f32, MVT::f64, MVT::f80}, Types;
  for (unsigned Bits : {1, 2, 3, 8, 16, 24, 32, 33, 64, 96, 128, 140, 1024})
    Elements.push_back(EVT::getIntegerVT(Context, Bits));
  for (EVT Element : Elements) {
    Types.push_back(Element);
    for (unsigned Lanes : {1, 2, 3, 5, 13, 33, 1024})
      Types.push_back(EVT::getVectorVT(Context, Element, Lanes));
  }
  erase_if(Types, [](EVT Type) { return Type.isSimple(); });
  return Types;
}

template <typename Types>
static void printTable(const TargetLowering &TL, LLVMContext &Context, const Types &All) {
  for (EVT Type : All)
    // The qualified call reads the table itself; a few targets override the virtual one.
    outs() << name(Type) << ' ' << actionName(TL.getTypeAction(Context, Type)) << ' '
           << name(TL.Lowering::getTypeToTransformTo(Context, Type)) << ' '
           << name(TL.getRegisterType(Context, Type)) << ' '
           << TL.Lowering::getNumRegisters(Context, Type) << '\n';
}

static void describe(const TargetLowering &TL, const TargetRegisterInfo &TRI) {
  std::map<std::string, json::Array> TypesOfClass;
  json::Object Preferred;
  for (MVT Type : simpleTypes()) {
    if (TL.isTypeLegal(Type))
      TypesOfClass[TRI.getRegClassName(TL.Lowering::getRegClassFor(Type))].push_back(name(Type));
    else if (Type.isVector() &&
             TL.getPreferredVectorAction(Type) != TL.Lowering::getPreferredVectorAction(Type))
      Preferred[name(Type)] = actionName(TL.getPreferredVectorAction(Type));
  }
  json::Array Classes;
  for (auto &[Class, Types] : TypesOfClass)
    Classes.push_back(json::Object{{"name", Class}, {"types", std::move(Types)}});
  const char *Half = !TL.softPromoteHalfType()   ? "promote"
                     : TL.useFPRegsForHalfType() ? "soft-in-float"
                                                 : "soft";
  outs() << json::Value(json::Object{{"classes", std::move(Classes)},
                                     {"half", Half},
                                     {"prefer", std::move(Preferred)}})
         << '\n';
}

int main(int Argc, char **Argv) {
  std::vector<std::string> Args(Argv + 1, Argv + Argc);
  bool Describe = !Args.empty() && Args[0] == "--describe";
  bool Extended = !Args.empty() && Args[0] == "--extended";
  if (Describe || Extended)
    Args.erase(Args.begin());
  if (Args.size() < 2 || Args.size() > 3) {
    errs() << "usage: type_actions [--describe|--extended] TRIPLE CPU [FEATURES]\n";
    return 2;
  }
  Args.resize(3);

  InitializeAllTargets();
  InitializeAllTargetMCs();
  Triple TT(Triple::normalize(Args[0]));
  std::string Error;
  const Target *T = TargetRegistry::lookupTarget(TT, Error);
  if (!T) {
    errs() << Error << '\n';
    return 2;
  }
  std::unique_ptr<TargetMachine> TM(
      T->createTargetMachine(TT, Args[1], Args[2], TargetOptions(), std::nullopt));

  LLVMContext Context;
  Module M("probe", Context);
  Function *F = Function::Create(FunctionType::get(Type::getVoidTy(Context), false),
                                 Function::ExternalLinkage, "probe", M);
  const TargetSubtargetInfo &Subtarget = *TM->getSubtargetImpl(*F);
  if (Describe)
    describe(*Subtarget.getTargetLowering(), *Subtarget.getRegisterInfo());
  else if (Extended)
    printTable(*Subtarget.getTargetLowering(), Context, extendedTypes(Context));
  else
    printTable(*Subtarget.getTargetLowering(), Context, simpleTypes());
}
